import type { DenseColumn, SampleReader } from '../../dataset/description.js'
import type { Stage } from '../../errors/errors.js'
import { copyBytes } from '../../runtime/memory.js'
import { byteCount } from '../../tensor/shape.js'
import { kernelInput } from '../../ops/kernels/memory.js'
import { scaleInput, type Affine } from '../../ops/kernels/render.js'
import { affineOf } from '../../ops/pipeline/stages.js'
import type { FieldLayout } from '../plan/layout.js'

/** A field whose rows are gathered, and perhaps normalised, many at a time, with no object made for each sample. */
export class BulkField {
  private readonly sourceBytes: number
  private readonly buffers: ArrayBufferLike[]
  private readonly offsets: number[]

  private constructor(
    /** The field's place in the layout. */
    readonly field: number,
    readonly rowBytes: number,
    private readonly column: DenseColumn,
    /** What leads from a sample's index to its row, through any subsets. */
    private readonly lookups: Uint32Array[],
    private readonly affine?: Affine,
  ) {
    this.sourceBytes = byteCount(column.dtype, column.shape)
    this.buffers = column.segments.map(({ buffer }) => buffer)
    this.offsets = column.segments.map(({ byteOffset }) => byteOffset)
  }

  static for(layout: FieldLayout, field: number, reader: SampleReader): BulkField | undefined {
    const { route, input, ops, follows, apartFrom } = layout
    if ((follows ?? apartFrom) !== undefined) return undefined
    const lookups: Uint32Array[] = []
    for (; reader.viewOf; reader = reader.viewOf.reader) lookups.push(reader.viewOf.indices)
    const column = reader.denseColumn?.(input.name)
    if (!column || route.kind !== 'rows' || column.dtype !== input.dtype) return undefined
    if (ops.length === 0) return new BulkField(field, route.rowBytes, column, lookups)
    const levels = input.kind === 'image' && column.dtype === 'uint8' && column.shape.length === 3
    const affine = ops.length === 1 && levels ? affineOf(ops[0], column.shape[0]) : undefined
    return affine && new BulkField(field, route.rowBytes, column, lookups, affine)
  }

  /** Gathering alone is collation. With normalising, the two are timed as one. */
  get stage(): Stage {
    return this.affine ? 'transform' : 'collate'
  }

  /** The rows, back to back, in memory that lasts until the kernel's next use. */
  gather(indices: Uint32Array): Uint8Array {
    const { sourceBytes, affine } = this
    const { segments, rowsPerSegment } = this.column
    for (const lookup of this.lookups) indices = indices.map((index) => lookup[index])
    const gathered = kernelInput(indices.length * sourceBytes)
    for (let at = 0; at < indices.length; at++) {
      const number = Math.floor(indices[at] / rowsPerSegment)
      const from = (indices[at] - number * rowsPerSegment) * sourceBytes
      const to = at * sourceBytes
      if (sourceBytes > 16) {
        // Constructing a view costs less than `subarray` does.
        copyBytes(gathered, to, new Uint8Array(this.buffers[number], this.offsets[number] + from, sourceBytes))
      } else for (let byte = 0; byte < sourceBytes; byte++) gathered[to + byte] = segments[number][from + byte]
    }
    if (!affine) return gathered
    const channels = affine.scale.length
    if (channels === 1) return scaleInput(1, gathered.length, affine)
    return scaleInput(indices.length * channels, sourceBytes / channels, affine)
  }
}
