import { setImmediate as yieldToLoop } from 'node:timers/promises'
import type { DatasetDescription, DenseColumn, SampleReader } from '../../dataset/description.js'
import { Encoded, type Field, type RawValue } from '../../dataset/sample.js'
import { rethrowUnlessSampleFault, toBatchscopeError, type BatchscopeError } from '../../errors/errors.js'
import { decodeClip, isAudioFile } from '../../media/decode.js'
import { elementReader, type Scalar } from '../../tensor/elements.js'
import { itemSize } from '../../tensor/dtype.js'
import { Tensor } from '../../tensor/tensor.js'
import { readFields } from '../../dataset/read-fields.js'
import { keepingAhead } from '../../storage/ahead.js'

/** Receives one sample's values, in the order of the fields. The array is reused. */
export type Visitor = (index: number, values: (RawValue | BatchscopeError)[]) => void

export interface ScanOptions {
  /** The samples to visit, in order. All of them by default. */
  indices?: Uint32Array
  /** Hands audio files over decoded, which a visitor cannot wait for. */
  decodesClips?: boolean
  /** Called every few milliseconds with the number visited. */
  onTick?: (done: number) => void
}

const TICK_MS = 5
const RUN_LENGTH = 16

function scalarReader({ dtype, rowsPerSegment, segments }: DenseColumn): (index: number) => Scalar {
  const readers = segments.map((bytes) =>
    elementReader(dtype, new Tensor(dtype, [bytes.length / itemSize(dtype)], bytes).data),
  )
  return (index) => readers[Math.floor(index / rowsPerSegment)](index % rowsPerSegment)
}

/** Direct readers, if every one of the fields is a column of scalars in memory. */
function scalarReaders(reader: SampleReader, fields: Field[]): ((index: number) => Scalar)[] | undefined {
  const readers = []
  for (const { name, kind } of fields) {
    const column = kind === 'label' || kind === 'number' ? reader.denseColumn?.(name) : undefined
    if (!column || column.quantization) return undefined
    readers.push(scalarReader(column))
  }
  return readers
}

async function decodeClips(values: (RawValue | BatchscopeError)[]): Promise<void> {
  for (const [at, value] of values.entries()) {
    if (!isAudioFile(value)) continue
    values[at] = await decodeClip(value.bytes).catch((error: unknown) => {
      rethrowUnlessSampleFault(error)
      return toBatchscopeError(error)
    })
  }
}

/** Visits samples one by one, and carries on past those that cannot be read. */
export async function scanSamples(
  reader: SampleReader,
  length: number,
  fields: Field[],
  visit: Visitor,
  { indices, decodesClips, onTick }: ScanOptions = {},
): Promise<void> {
  const names = fields.map(({ name }) => name)
  const direct = scalarReaders(reader, fields)
  const count = indices?.length ?? length
  let values: (RawValue | BatchscopeError)[] = []
  const ahead = keepingAhead(reader, { length: count, at: (done) => indices?.[done] ?? done }, names)
  let nextTick = 0
  for (let done = 0; done < count; done++) {
    const index = indices ? indices[done] : done
    if (direct) for (let at = 0; at < direct.length; at++) values[at] = direct[at](index)
    else {
      const fetching = ahead(done)
      if (fetching) await fetching
      values = await readFields(reader, index, names)
    }
    const decoded = !direct && values.some((value) => value instanceof Encoded)
    if (decoded && decodesClips) await decodeClips(values)
    visit(index, values)
    // Native decoders free their memory only between turns of the event loop.
    if (decoded) await yieldToLoop()
    if ((decoded || done % 64 === 0) && performance.now() >= nextTick) {
      onTick?.(done + 1)
      nextTick = performance.now() + TICK_MS
    }
  }
}

/**
 * Every index, in runs that hop about the split. Class folders are sorted by class, so a scan from the front would
 * give early figures about one class alone.
 */
export function spreadIndices({ length, blocks }: DatasetDescription): Uint32Array {
  const starts = blocks ?? Array.from({ length: Math.ceil(length / RUN_LENGTH) }, (_, run) => run * RUN_LENGTH)
  const stride = Math.ceil(Math.sqrt(starts.length))
  const indices = new Uint32Array(length)
  let filled = 0
  for (let first = 0; first < stride; first++) {
    for (let run = first; run < starts.length; run += stride) {
      for (let index = starts[run], end = starts[run + 1] ?? length; index < end; index++) indices[filled++] = index
    }
  }
  return indices
}
