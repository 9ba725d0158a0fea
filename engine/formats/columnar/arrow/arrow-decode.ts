import { isBigInt, itemSize, STORAGE, type DType } from '../../../tensor/dtype.js'
import type { ByteSource } from '../../../storage/byte-source.js'
import { decompressorFor } from '../codecs.js'
import { widthOf } from '../column-type.js'
import { check, checkBytes } from '../faults.js'
import type { ChunkDecoder, ShardIndex } from '../shard.js'
import { aligned, concat, joinBytes, take, trimmed, unpackBits, viewOf, wordsOf, type Vector } from '../vector.js'
import type { ArrowField } from './arrow-schema.js'
import { readMessage, recordBatchOf, type FieldData, type Region } from './messages.js'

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
  read(region: Region): Promise<Uint8Array>
  dictionary(field: ArrowField): Promise<Vector>
}

const VIEW_BYTES = 16
const INLINE_BYTES = 12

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

async function decodeField(
  field: ArrowField,
  { length, nulls, buffers, children: inner }: FieldData,
  body: Body,
): Promise<Vector> {
  const { layout, type, dictionary } = field
  const bits = (bytes: Uint8Array): Uint8Array => {
    check(8 * bytes.length >= length, 'a bitmap is too short')
    return unpackBits(bytes, length)
  }
  const valid = nulls > 0 ? bits(await body.read(buffers[0])) : undefined
  const parts: Uint8Array[] = []
  for (const region of buffers.slice(1)) parts.push(await body.read(region))
  const [first, second] = parts
  if (dictionary) {
    const values = await body.dictionary(field)
    const indices = positions(first, dictionary.indices, length).map((index, slot) => (valid?.[slot] === 0 ? 0 : index))
    check(
      indices.every((index, slot) => index < values.length || valid?.[slot] === 0),
      'an index lies outside its dictionary',
    )
    return trimmed(take(type, values, indices, valid))
  }
  const children: Vector[] = []
  for (const [at, child] of field.children.entries()) children.push(await decodeField(child, inner[at], body))
  const base: Vector = { length, valid, children }
  switch (layout.form) {
    case 'null':
      return base
    case 'bits':
      return { ...base, data: bits(first) }
    case 'fixed':
      check(first.length >= length * widthOf(type)!, 'a buffer is too short')
      return { ...base, data: first.subarray(0, length * widthOf(type)!) }
    case 'view':
      return viewVector(base, first, parts.slice(1))
    case 'struct':
      check(
        children.every((child) => child.length >= length),
        'a member of a struct is too short',
      )
      return { ...base, children: children.map((child, at) => firstSlots(field.children[at], child, length)) }
    case 'runs':
      return runVector(field, base)
    case 'union':
      return unionVector(base, layout.typeIds, first, second)
    case 'fixedList': {
      check(children[0].length >= length * layout.size, 'a list has too few items')
      const starts = new Uint32Array(length).map((_, slot) => slot * layout.size)
      return { ...base, starts, ends: starts.map((start) => start + layout.size) }
    }
    default: {
      const dtype = layout.offsetBytes === 4 ? 'int32' : 'int64'
      const offsets = positions(first, dtype, layout.form === 'listView' || length === 0 ? length : length + 1)
      const starts = offsets.subarray(0, length)
      const ends =
        layout.form === 'listView'
          ? positions(second, dtype, length).map((size, slot) => starts[slot] + size)
          : offsets.slice(1)
      const data = layout.form === 'binary' ? second : undefined
      return checkRanges({ ...base, starts, ends, data }, (data ?? children[0]).length)
    }
  }
}

function firstSlots({ type }: ArrowField, vector: Vector, length: number): Vector {
  return vector.length === length
    ? vector
    : take(
        type,
        vector,
        new Uint32Array(length).map((_, slot) => slot),
      )
}

/** A compressed buffer starts with its size, or with -1 where it was stored as it is. */
async function bufferReader(source: ByteSource, codec: string | undefined): Promise<Body['read']> {
  const decompress = codec && (await decompressorFor(codec))
  return async ({ offset, length }) => {
    const bytes = await source.read(offset, checkBytes(length))
    if (!decompress || length === 0) return aligned(bytes)
    const size = Number(viewOf(bytes).getBigInt64(0, true))
    return aligned(size === -1 ? bytes.subarray(8) : decompress(bytes.subarray(8), size))
  }
}

/** The messages that make up a dictionary as the batch at `offset` sees it. */
export function dictionaryParts(
  { dictionaries, stream }: ArrowDetail,
  id: number,
  offset: number,
): DictionaryMessage[] {
  const seen = dictionaries.filter((message) => message.id === id && (!stream || message.offset < offset))
  return seen.slice(
    Math.max(
      0,
      seen.findLastIndex(({ delta }) => !delta),
    ),
  )
}

export function chunkDecoder(source: ByteSource, { detail }: ShardIndex<ArrowDetail>): ChunkDecoder {
  /** The dictionary last used for each field, under the offset of its last part. */
  const latest = new Map<ArrowField, { offset: number; values: Vector }>()

  const decodeMessage = async (
    offset: number,
    fields: ArrowField[],
    column: number,
    seenFrom: number,
  ): Promise<Vector> => {
    const message = (await readMessage(source, offset))!
    const batch = recordBatchOf(message, offset === seenFrom ? message.header : message.header.table(1)!, fields)
    const read = await bufferReader(source, batch.codec)
    return decodeField(fields[column], batch.fields[column], {
      read,
      dictionary: (field) => dictionaryOf(field, seenFrom),
    })
  }

  const dictionaryOf = async (field: ArrowField, seenFrom: number): Promise<Vector> => {
    const messages = dictionaryParts(detail, field.dictionary!.id, seenFrom)
    const offset = messages.at(-1)?.offset ?? -1
    if (latest.get(field)?.offset !== offset) {
      const parts: Vector[] = []
      for (const message of messages)
        parts.push(await decodeMessage(message.offset, [{ ...field, dictionary: undefined }], 0, seenFrom))
      latest.set(field, { offset, values: concat(field.type, parts) })
    }
    return latest.get(field)!.values
  }

  return (group, column) => decodeMessage(detail.batches[group], detail.fields, column, detail.batches[group])
}
