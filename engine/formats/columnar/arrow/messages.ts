import { formatBytes } from '../../../errors/wording.js'
import type { ByteSource } from '../../../storage/byte-source.js'
import { truncatedError } from '../../../storage/data-errors.js'
import { LIMITS } from '../../../storage/limits.js'
import { check, checkCount, tooLarge, unsupported } from '../faults.js'
import { viewOf } from '../vector.js'
import type { ArrowField } from './arrow-schema.js'
import { FlatTable } from './flatbuffer.js'

export const MessageKind = { schema: 1, dictionary: 2, records: 3 } as const

export interface Message {
  kind: number
  header: FlatTable
  version: number
  bytes: Uint8Array
  bodyStart: number
  end: number
}

/** The MetadataVersion numbers of formats 0.8 and 1.0. */
const [VERSION_4, VERSION_5] = [3, 4]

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
  const root = FlatTable.root(bytes)
  const [version, header, bodyLength] = [root.integer(0, 2), root.table(2), root.integer(3, 8)]
  check(header && bodyLength >= 0, 'a message has no content')
  if (version < VERSION_4) unsupported('the format is older than Arrow 0.8')
  const bodyStart = offset + length
  if (bodyStart + bodyLength > source.size) throw truncatedError(source.name, 'a record batch runs past its end')
  return { kind: root.integer(1, 1), header, version, bytes, bodyStart, end: bodyStart + bodyLength }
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
export function recordBatchOf(
  { bodyStart, end, version }: Message,
  table: FlatTable,
  fields: ArrowField[],
): RecordBatch {
  const [nodes, regions, variadic] = [table.integers(1, 8, 2), table.integers(2, 8, 2), table.integers(4, 8)].map(
    (list) => list.values(),
  )
  const next = (list: Iterator<number, undefined>): number => {
    const { value } = list.next()
    check(value !== undefined && value >= 0, 'a record batch does not match the schema')
    return value
  }
  const nextBuffer = (): Region => {
    const [offset, length] = [bodyStart + next(regions), next(regions)]
    check(length === 0 || offset + length <= end, 'a buffer lies outside its record batch')
    return length === 0 ? NO_BUFFER : { offset, length }
  }
  const visit = ({ layout, dictionary, children }: ArrowField): FieldData => {
    const [length, nulls] = [checkCount(next(nodes)), next(nodes)]
    if (dictionary) return { length, nulls, buffers: [nextBuffer(), nextBuffer()], children: [] }
    let count = BUFFER_COUNTS[layout.form] + (layout.form === 'view' ? next(variadic) : 0)
    if (layout.form === 'union') count += Number(layout.dense) + Number(version < VERSION_5)
    const hasBitmap = count > 0 && (layout.form !== 'union' || version < VERSION_5)
    const buffers = hasBitmap ? [] : [NO_BUFFER]
    while (count-- > 0) buffers.push(nextBuffer())
    return { length, nulls: hasBitmap ? nulls : 0, buffers, children: children.map(visit) }
  }
  const rows = table.integer(0, 8)
  const data = fields.map(visit)
  check(nodes.next().done && regions.next().done, 'a record batch does not match the schema')
  check(
    data.every(({ length }) => length === rows),
    'the columns of a record batch differ in length',
  )
  const compression = table.table(3)
  const codec = compression && (['LZ4_FRAME', 'ZSTD'][compression.integer(0, 1)] ?? 'an unknown codec')
  return { rows, codec, fields: data }
}
