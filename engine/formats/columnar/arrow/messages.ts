import type { DictionaryBatch, RecordBatch as StoredBatch, Schema, Version_ } from '@uwdata/flechette'
import { MessageHeader, Version } from '@uwdata/flechette/src/constants.js'
import { decodeBlocks } from '@uwdata/flechette/src/decode/block.js'
import { decodeDictionaryBatch } from '@uwdata/flechette/src/decode/dictionary-batch.js'
import { decodeRecordBatch } from '@uwdata/flechette/src/decode/record-batch.js'
import { decodeSchema } from '@uwdata/flechette/src/decode/schema.js'
import { readInt16, readInt64, readObject, readOffset, readUint8 } from '@uwdata/flechette/src/util/read.js'
import { formatBytes } from '../../../errors/wording.js'
import type { ByteSource } from '../../../storage/byte-source.js'
import { truncatedError } from '../../../storage/data-errors.js'
import { LIMITS } from '../../../storage/limits.js'
import { check, checkCount, tooLarge, unsupported } from '../faults.js'
import { viewOf } from '../vector.js'
import type { ArrowField } from './arrow-schema.js'

/** It has one of a schema, a dictionary and records. */
interface Header {
  version: Version_
  bodyLength: number
  schema?: Schema
  dictionary?: DictionaryBatch
  records?: StoredBatch
}

export interface Message extends Header {
  bytes: Uint8Array
  bodyStart: number
  end: number
}

/** flechette reads zeros past the end, and follows tables that refer to each other for ever. Here both throw. */
function guarded(bytes: Uint8Array): Uint8Array {
  let budget = 32 * bytes.length
  const spend = (start: number, end: number): void =>
    check(start >= 0 && start <= end && end <= bytes.length && (budget -= end - start) >= 0, 'a header is damaged')
  const subarray = (start: number, end: number): Uint8Array => (spend(start, end), bytes.subarray(start, end))
  return new Proxy(bytes, {
    get: (_, key) => (key === 'subarray' ? subarray : (spend(Number(key), Number(key) + 1), bytes[Number(key)])),
  })
}

/** The numbers are the places of fields in Arrow's Message.fbs. */
export function parseMessage(bytes: Uint8Array): Header {
  const buffer = guarded(bytes)
  const field = readObject(buffer, 0)
  const version = field(4, readInt16, 0) as Version_
  const [kind, content, bodyLength] = [field(6, readUint8, 0), field(8, readOffset, 0), field(10, readInt64, 0)]
  check(content > 0 && bodyLength >= 0, 'a message has no content')
  if (version < Version.V4) unsupported('the format is older than Arrow 0.8')
  return {
    version,
    bodyLength,
    schema: kind === MessageHeader.Schema ? decodeSchema(buffer, content, version) : undefined,
    dictionary: kind === MessageHeader.DictionaryBatch ? decodeDictionaryBatch(buffer, content, version) : undefined,
    records: kind === MessageHeader.RecordBatch ? decodeRecordBatch(buffer, content, version) : undefined,
  }
}

/** A file's schema, and where its messages are, dictionaries first. The numbers are from File.fbs. */
export function parseFooter(bytes: Uint8Array): { schema: Schema | null; offsets: number[] } {
  const field = readObject(guarded(bytes), 0)
  return {
    schema: field(6, (buffer, at) => decodeSchema(buffer, at, Version.V5)),
    offsets: [8, 10].flatMap((place) => field(place, decodeBlocks, []).map(({ offset }) => offset)),
  }
}

export async function readMetadata(source: ByteSource, offset: number, length: number): Promise<Uint8Array> {
  check(length > 0 && offset >= 0, 'a length is out of range')
  if (offset + length <= source.size && length > LIMITS.headerBytes) {
    tooLarge(`${formatBytes(length)} is more than the limit of ${formatBytes(LIMITS.headerBytes)}`)
  }
  return source.read(offset, length)
}

/** Undefined at the end of a stream. */
export async function readMessage(source: ByteSource, offset: number): Promise<Message | undefined> {
  if (offset === source.size) return undefined
  const nextInteger = async (): Promise<number> => viewOf(await source.read((offset += 4) - 4, 4)).getInt32(0, true)
  let length = await nextInteger()
  // Streams since format 0.15 put -1 before each length.
  if (length === -1) length = await nextInteger()
  if (length === 0) return undefined
  const bytes = await readMetadata(source, offset, length)
  const header = parseMessage(bytes)
  const [bodyStart, end] = [offset + length, offset + length + header.bodyLength]
  if (end > source.size) throw truncatedError(source.name, 'a record batch runs past its end')
  return { ...header, bytes, bodyStart, end }
}

export interface Region {
  offset: number
  length: number
}

/** One field's share of a record batch. */
export interface FieldData {
  length: number
  nulls: number
  /** In the file. The first is the validity bitmap, which is empty for layouts that have none. */
  buffers: Region[]
  children: FieldData[]
}

export interface RecordBatch {
  rows: number
  codec?: string
  fields: FieldData[]
}

const NO_BUFFER: Region = { offset: 0, length: 0 }
const BUFFER_COUNTS = {
  null: 0,
  runs: 0,
  struct: 1,
  fixedList: 1,
  bits: 2,
  fixed: 2,
  view: 2,
  list: 2,
  union: 1,
  binary: 3,
  listView: 3,
}

/** Hands out a batch's flat lists of nodes and buffers to the fields, depth first. */
export function recordBatchOf({ bodyStart, end, version, ...message }: Message, fields: ArrowField[]): RecordBatch {
  const stored = message.records ?? message.dictionary?.data
  check(stored, 'a message is not a record batch')
  const [nodes, regions, variadic] = [stored.nodes.values(), stored.regions.values(), stored.variadic.values()]
  const next = <T>(list: Iterator<T, undefined>): T => {
    const { value } = list.next()
    check(value !== undefined, 'a record batch does not match the schema')
    return value
  }
  const nextBuffer = (): Region => {
    const { offset, length } = next(regions)
    if (length === 0) return NO_BUFFER
    check(offset >= 0 && length > 0 && bodyStart + offset + length <= end, 'a buffer lies outside its record batch')
    return { offset: bodyStart + offset, length }
  }
  const visit = ({ layout, dictionary, children }: ArrowField): FieldData => {
    const node = next(nodes)
    const [length, nulls] = [node.length, node.nullCount].map(checkCount)
    if (dictionary) return { length, nulls, buffers: [nextBuffer(), nextBuffer()], children: [] }
    let count = BUFFER_COUNTS[layout.form] + (layout.form === 'view' ? next(variadic) : 0)
    if (layout.form === 'union') count += Number(layout.dense) + Number(version < Version.V5)
    const hasBitmap = count > 0 && (layout.form !== 'union' || version < Version.V5)
    const buffers = hasBitmap ? [] : [NO_BUFFER]
    while (count-- > 0) buffers.push(nextBuffer())
    return { length, nulls: hasBitmap ? nulls : 0, buffers, children: children.map(visit) }
  }
  const { length: rows = 0, compression } = stored
  const data = fields.map(visit)
  check(nodes.next().done && regions.next().done, 'a record batch does not match the schema')
  check(
    data.every(({ length }) => length === rows),
    'the columns of a record batch differ in length',
  )
  const codec = compression ? (['LZ4_FRAME', 'ZSTD'][compression.codec] ?? 'an unknown codec') : undefined
  return { rows, codec, fields: data }
}
