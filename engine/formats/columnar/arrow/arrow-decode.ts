import { isBigInt, itemSize, STORAGE, type DType } from '../../../tensor/dtype.js'
import type { ByteSource } from '../../../storage/byte-source.js'
import { decompressorFor } from '../codecs.js'
import { widthOf } from '../column-type.js'
import { check, checkBytes } from '../faults.js'
import type { ChunkDecoder, ShardIndex } from '../shard.js'
import {
  aligned,
  concat,
  joinBytes,
  slice,
  take,
  trimmed,
  unpackBits,
  viewOf,
  wordsOf,
  type Vector,
} from '../vector.js'
import type { ArrowField } from './arrow-schema.js'
import { readMessage, recordBatchOf, type FieldData, type RecordBatch, type Region } from './messages.js'

export interface DictionaryMessage {
  id: number
  offset: number
  /** Whether it extends the dictionary before it. */
  delta: boolean
}

export interface ArrowDetail {
  fields: ArrowField[]
  /** Where each group's message starts. */
  batches: Float64Array
  dictionaries: DictionaryMessage[]
  /** In a stream, a batch sees only the dictionaries before it. */
  stream: boolean
}

interface Body {
  /** A range of a buffer, or all of it. */
  read(region: Region, start?: number, end?: number): Promise<Uint8Array>
  dictionary(field: ArrowField): Promise<Vector>
}

const VIEW_BYTES = 16
const INLINE_BYTES = 12
/** Layouts whose slots may point anywhere, so that a run of them cannot be read alone. */
const SCATTERED = ['view', 'listView', 'union', 'runs']

/** Offsets, sizes or indices. Anything negative or above 32 bits becomes too large to pass a range check. */
function positions(bytes: Uint8Array, dtype: DType, count: number): Uint32Array {
  check(bytes.length >= count * itemSize(dtype), 'a buffer is too short')
  if (!isBigInt(dtype)) return new Uint32Array(new STORAGE[dtype](bytes.buffer, bytes.byteOffset, count) as Int32Array)
  const words = wordsOf(bytes)
  return new Uint32Array(count).map((_, at) => (words[2 * at + 1] === 0 ? words[2 * at] : 0xffffffff))
}

/** A null slot may hold anything, so it is emptied, not checked. */
function checkRanges(vector: Vector, limit: number): Vector {
  const { length, valid, starts, ends } = vector
  for (let slot = 0; slot < length; slot++) {
    if (valid?.[slot] === 0) starts![slot] = ends![slot] = 0
    else check(starts![slot] <= ends![slot] && ends![slot] <= limit, 'an offset is out of range')
  }
  return vector
}

function viewVector(base: Vector, views: Uint8Array, heaps: Uint8Array[]): Vector {
  const { length, valid } = base
  check(views.length >= length * VIEW_BYTES, 'a buffer is too short')
  const words = wordsOf(views)
  const [starts, ends] = [new Uint32Array(length), new Uint32Array(length)]
  let total = views.length
  const bases = heaps.map((heap) => (total += heap.length) - heap.length)
  for (let slot = 0; slot < length; slot++) {
    if (valid?.[slot] === 0) continue
    const [size, heap, offset] = [words[4 * slot], words[4 * slot + 2], words[4 * slot + 3]]
    check(size <= INLINE_BYTES || offset + size <= heaps[heap]?.length, 'an offset is out of range')
    starts[slot] = size <= INLINE_BYTES ? VIEW_BYTES * slot + 4 : bases[heap] + offset
    ends[slot] = starts[slot] + size
  }
  return { ...base, starts, ends, data: joinBytes([views, ...heaps]) }
}

function runVector(
  { type, children: [{ type: endType }] }: ArrowField,
  { length, children: [runs, values] }: Vector,
): Vector {
  check(endType.kind === 'number' && endType.dtype.startsWith('int'), 'run ends are not integers')
  const ends = positions(runs.data!, endType.dtype, runs.length)
  check(length === 0 || (ends.at(-1)! >= length && values.length >= runs.length), 'runs do not cover their column')
  const indices = new Uint32Array(length)
  ends.forEach((end, run) => {
    check(run === 0 || end > ends[run - 1], 'runs are out of order')
    indices.fill(run, ends[run - 1] ?? 0, end)
  })
  return take(type, values, indices)
}

function unionVector(base: Vector, typeIds: number[], tags: Uint8Array, offsets: Uint8Array | undefined): Vector {
  const { length, children, valid } = base
  check(tags.length >= length, 'a buffer is too short')
  const data = tags.subarray(0, length).map((tag) => typeIds.indexOf(tag))
  const starts = offsets ? positions(offsets, 'int32', length) : new Uint32Array(length).map((_, slot) => slot)
  check(
    starts.every((start, slot) => valid?.[slot] === 0 || start < children[data[slot]]?.length),
    'a union refers to a value that it lacks',
  )
  return { ...base, data, starts, ends: starts }
}

async function scatteredVector(
  field: ArrowField,
  data: FieldData,
  valid: Uint8Array | undefined,
  body: Body,
): Promise<Vector> {
  const { layout } = field
  const { length, buffers } = data
  const [parts, children]: [Uint8Array[], Vector[]] = [[], []]
  for (const region of buffers.slice(1)) parts.push(await body.read(region))
  for (const [at, child] of field.children.entries()) children.push(await decodeField(child, data.children[at], body))
  const base: Vector = { length, valid, children }
  if (layout.form === 'view') return viewVector(base, parts[0], parts.slice(1))
  if (layout.form === 'union') return unionVector(base, layout.typeIds, parts[0], parts[1])
  if (layout.form !== 'listView') return runVector(field, base)
  const [starts, sizes] = parts.map((part) => positions(part, layout.offsetBytes === 4 ? 'int32' : 'int64', length))
  return checkRanges({ ...base, starts, ends: sizes.map((size, slot) => starts[slot] + size) }, children[0].length)
}

/** Reads only the bytes of the slots from `start` to `end`, where the layout allows. */
async function decodeField(
  field: ArrowField,
  data: FieldData,
  body: Body,
  start = 0,
  end = data.length,
): Promise<Vector> {
  const { layout, type, dictionary } = field
  const { nulls, buffers } = data
  check(start <= end && end <= data.length, 'a nested value has too few items')
  const length = end - start
  const bits = async (region: Region, from = start, to = end): Promise<Uint8Array> =>
    unpackBits(await body.read(region, from >>> 3, Math.ceil(to / 8)), (from % 8) + to - from).subarray(from % 8)
  const items = (width: number, count = length): Promise<Uint8Array> =>
    body.read(buffers[1], start * width, (start + count) * width)
  const members = async (from: number, to: number): Promise<Vector[]> => {
    const children: Vector[] = []
    for (const [at, child] of field.children.entries())
      children.push(await decodeField(child, data.children[at], body, from, to))
    return children
  }
  if (!dictionary && SCATTERED.includes(layout.form)) {
    const valid = nulls > 0 ? await bits(buffers[0], 0, data.length) : undefined
    return slice(type, await scatteredVector(field, data, valid, body), start, end)
  }
  const valid = nulls > 0 ? await bits(buffers[0]) : undefined
  const base: Vector = { length, valid, children: [] }
  if (dictionary) {
    const values = await body.dictionary(field)
    const stored = positions(await items(itemSize(dictionary.indices)), dictionary.indices, length)
    const indices = stored.map((index, slot) => (valid?.[slot] === 0 ? 0 : index))
    check(
      indices.every((index, slot) => index < values.length || valid?.[slot] === 0),
      'an index lies outside its dictionary',
    )
    return trimmed(take(type, values, indices, valid))
  }
  switch (layout.form) {
    case 'bits':
      return { ...base, data: aligned(await bits(buffers[1])) }
    case 'fixed':
      return { ...base, data: await items(widthOf(type)!) }
    case 'struct':
      return { ...base, children: await members(start, end) }
    case 'fixedList': {
      const children = await members(start * layout.size, end * layout.size)
      const starts = new Uint32Array(length).map((_, slot) => slot * layout.size)
      return { ...base, children, starts, ends: starts.map((first) => first + layout.size) }
    }
    case 'binary':
    case 'list': {
      const count = length && length + 1
      const stored = positions(
        await items(layout.offsetBytes, count),
        layout.offsetBytes === 4 ? 'int32' : 'int64',
        count,
      )
      const [from = 0, to = 0] = [stored[0], stored[length]]
      const offsets = stored.map((offset) => offset - from)
      const content =
        layout.form === 'list' ? { children: await members(from, to) } : { data: await body.read(buffers[2], from, to) }
      return checkRanges(
        { ...base, ...content, starts: offsets.subarray(0, length), ends: offsets.slice(1) },
        to - from,
      )
    }
    default:
      return base
  }
}

function isSliceable({ layout, children, dictionary }: ArrowField): boolean {
  return dictionary !== undefined || (!SCATTERED.includes(layout.form) && children.every(isSliceable))
}

/** A compressed buffer starts with its size, or with -1 where it was stored as it is. */
async function bufferReader(source: ByteSource, codec: string | undefined): Promise<Body['read']> {
  const decompress = codec && (await decompressorFor(codec))
  return async ({ offset, length }, start = 0, end) => {
    const within = (size: number): number => {
      check(start <= (end ??= size) && end <= size, 'a buffer is too short')
      return end
    }
    if (!decompress || length === 0)
      return aligned(await source.read(offset + start, checkBytes(within(length) - start)))
    const stored = await source.read(offset, checkBytes(length))
    const size = Number(viewOf(stored).getBigInt64(0, true))
    const bytes = size === -1 ? stored.subarray(8) : decompress(stored.subarray(8), size)
    return aligned(bytes.subarray(start, within(bytes.length)))
  }
}

/** The messages that make up a dictionary as the batch at `offset` sees it. */
function dictionaryParts({ dictionaries, stream }: ArrowDetail, id: number, offset: number): DictionaryMessage[] {
  const seen = dictionaries.filter((message) => message.id === id && (!stream || message.offset < offset))
  return seen.slice(
    Math.max(
      0,
      seen.findLastIndex(({ delta }) => !delta),
    ),
  )
}

function regionsOf({ buffers, children }: FieldData): Region[] {
  return [...buffers, ...children.flatMap(regionsOf)]
}

export function chunkDecoder(source: ByteSource, { detail }: ShardIndex<ArrowDetail>): ChunkDecoder {
  /** The dictionary last used for each field, under the offset of its last part. */
  const latest = new Map<ArrowField, { offset: number; values: Vector }>()

  let latestBatch: { group: number; batch: RecordBatch } | undefined

  const batchOf = async (group: number): Promise<RecordBatch> => {
    if (latestBatch?.group !== group) {
      latestBatch = { group, batch: recordBatchOf((await readMessage(source, detail.batches[group]))!, detail.fields) }
    }
    return latestBatch.batch
  }

  const bodyOf = async ({ codec }: RecordBatch, seenFrom: number): Promise<Body> => ({
    read: await bufferReader(source, codec),
    dictionary: (field) => dictionaryOf(field, seenFrom),
  })

  const dictionaryOf = async (field: ArrowField, seenFrom: number): Promise<Vector> => {
    const messages = dictionaryParts(detail, field.dictionary!.id, seenFrom)
    const offset = messages.at(-1)?.offset ?? -1
    if (latest.get(field)?.offset !== offset) {
      const parts: Vector[] = []
      const plain = { ...field, dictionary: undefined }
      for (const message of messages) {
        const batch = recordBatchOf((await readMessage(source, message.offset))!, [plain])
        parts.push(await decodeField(plain, batch.fields[0], await bodyOf(batch, seenFrom)))
      }
      latest.set(field, { offset, values: concat(field.type, parts) })
    }
    return latest.get(field)!.values
  }

  return {
    ranges: async (group, column) => regionsOf((await batchOf(group)).fields[column]),
    async cut(group, column, whole, count) {
      // A compressed buffer is one stream.
      if ((await batchOf(group)).codec || !isSliceable(detail.fields[column])) return [whole]
      const rows = Math.ceil(whole.end / count)
      return Array.from({ length: Math.ceil(whole.end / rows) }, (_, at) => ({
        start: at * rows,
        end: Math.min(whole.end, (at + 1) * rows),
        bytes: (whole.bytes * rows) / whole.end,
      }))
    },
    async decode(group, column, { start, end }) {
      const batch = await batchOf(group)
      return decodeField(
        detail.fields[column],
        batch.fields[column],
        await bodyOf(batch, detail.batches[group]),
        start,
        end,
      )
    },
  }
}
