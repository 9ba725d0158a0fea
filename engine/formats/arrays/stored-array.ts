import type { DenseColumn } from '../../dataset/description.js'
import { allocateColumn } from '../../dataset/dense-column.js'
import { formatBytes, formatCount, formatShape } from '../../errors/wording.js'
import { asBuffer } from '../../runtime/memory.js'
import type { Progress } from '../../runtime/task.js'
import { itemSize, type DType } from '../../tensor/dtype.js'
import { byteCount, elementCount } from '../../tensor/shape.js'
import type { ByteSource } from '../../storage/byte-source.js'
import { corruptError, truncatedError } from '../../storage/data-errors.js'
import { limitError, LIMITS } from '../../storage/limits.js'
import type { FileRef } from '../../storage/file-ref.js'
import { withBytes } from '../../storage/storage.js'

const BLOCK_BYTES = 32 * 2 ** 20

/** How an array lies in a file. */
export interface ArrayLayout {
  offset: number
  dtype: DType
  shape: number[]
  bigEndian?: boolean
  fortran?: boolean
  /** NumPy's fixed-width strings: each element is this many values of `dtype`, code points or bytes. */
  characters?: number
}

export interface StoredArray extends ArrayLayout {
  file: FileRef
}

export function rowShapeOf({ shape, characters }: ArrayLayout): number[] {
  return [...shape.slice(1), ...(characters === undefined ? [] : [characters])]
}

export function rowBytesOf(layout: ArrayLayout): number {
  return byteCount(layout.dtype, rowShapeOf(layout))
}

/** Checks what a header claims against the `available` bytes, before anything is allocated. Returns its size. */
export function checkLayout(name: string, { dtype, shape, characters = 1 }: ArrayLayout, available: number): number {
  if (shape.length > LIMITS.dimensions) {
    throw limitError(name, `an array has ${shape.length} dimensions, and the limit is ${LIMITS.dimensions}`)
  }
  if (!shape.every((size) => Number.isSafeInteger(size) && size >= 0))
    throw corruptError(name, 'its header has an invalid shape')
  const bytesOf = (sizes: number[]): number =>
    sizes.reduce((product, size) => product * size, itemSize(dtype) * characters)
  const size = bytesOf(shape)
  if (!(size <= available)) {
    const claim = `its header claims ${formatShape(shape)} values in ${formatCount(size)} bytes`
    throw truncatedError(name, `${claim}, and ${formatCount(Math.max(0, available))} are there`)
  }
  if (bytesOf(shape.slice(1).map((length) => length || 1)) > LIMITS.valueBytes) {
    throw limitError(
      name,
      `one row of a ${formatShape(shape)} array is over the limit of ${formatBytes(LIMITS.valueBytes)}`,
      'Save the samples along the first axis.',
    )
  }
  if (size === 0 && shape[0] > LIMITS.emptyRows) throw limitError(name, `it claims ${formatCount(shape[0])} empty rows`)
  return size
}

/** Moves elements stored first axis fastest to where they are last axis fastest. */
function fromFortran(stored: Uint8Array, shape: number[], target: Uint8Array): void {
  const width = stored.length / elementCount(shape)
  const strides = shape.map((_, axis) => elementCount(shape.slice(axis + 1)) * width)
  const position = shape.map(() => 0)
  for (let from = 0, to = 0; from < stored.length;) {
    for (let byte = 0; byte < width; byte++) target[to + byte] = stored[from++]
    for (let axis = 0; axis < shape.length; axis++) {
      to += strides[axis]
      if (++position[axis] < shape[axis]) break
      to -= strides[axis] * shape[axis]
      position[axis] = 0
    }
  }
}

/** Fills `target` with rows from `first` on, little-endian and row-major. */
export async function readRows(
  source: ByteSource,
  layout: ArrayLayout,
  first: number,
  target: Uint8Array,
): Promise<void> {
  if (target.length === 0) return
  const { offset, dtype, shape, fortran, bigEndian } = layout
  const rowBytes = rowBytesOf(layout)
  if (fortran) {
    const rows = target.length / rowBytes
    const runs = elementCount(shape.slice(1))
    const width = rowBytes / runs
    const stored = new Uint8Array(target.length)
    if (rows === shape[0]) await source.read(offset, stored.length, stored)
    else {
      for (let run = 0; run < runs; run++) {
        await source.read(offset + (run * shape[0] + first) * width, rows * width, stored.subarray(run * rows * width))
      }
    }
    fromFortran(stored, [rows, ...shape.slice(1)], target)
  } else {
    await source.read(offset + first * rowBytes, target.length, target)
  }
  if (bigEndian && itemSize(dtype) > 1) asBuffer(target)[`swap${(itemSize(dtype) * 8) as 16 | 32 | 64}`]()
}

/** The array's rows in order, a block at a time. */
export async function* rowBlocks(source: ByteSource, layout: ArrayLayout): AsyncGenerator<Uint8Array> {
  const rowBytes = rowBytesOf(layout)
  const blockRows = Math.max(1, Math.floor(BLOCK_BYTES / rowBytes))
  for (let first = 0; first < layout.shape[0]; first += blockRows) {
    const block = new Uint8Array(Math.min(blockRows, layout.shape[0] - first) * rowBytes)
    await readRows(source, layout, first, block)
    yield block
  }
}

/** Reads arrays of one dtype and row shape into shared memory, end to end. */
export async function loadColumn(
  parts: readonly StoredArray[],
  report: (update: Progress) => void,
): Promise<DenseColumn> {
  const total = parts.reduce((sum, { shape }) => sum + shape[0], 0)
  const column = allocateColumn(parts[0].dtype, rowShapeOf(parts[0]), total)
  const { rowsPerSegment, segments } = column
  const rowBytes = rowBytesOf(parts[0])
  const blockRows = Math.max(1, Math.floor(BLOCK_BYTES / rowBytes))
  let done = 0
  for (const part of parts) {
    await withBytes(part.file, async (source) => {
      for (let first = 0; first < part.shape[0];) {
        const start = done % rowsPerSegment
        const rows = Math.min(blockRows, part.shape[0] - first, rowsPerSegment - start)
        const segment = segments[Math.floor(done / rowsPerSegment)]
        await readRows(source, part, first, segment.subarray(start * rowBytes, (start + rows) * rowBytes))
        first += rows
        report({ label: 'Loading arrays', done: (done += rows), total })
      }
    })
  }
  return column
}
