import { crc32 } from 'node:zlib'
import { bound } from '../../../codegen/python-code.js'
import { asBuffer } from '../../../runtime/memory.js'
import type { ByteSource } from '../../../storage/byte-source.js'
import { corruptError, truncatedError, unsupportedError } from '../../../storage/data-errors.js'
import type { IndexContext, IndexedData } from '../../format.js'
import { widthOf } from '../column-type.js'
import { indexColumnar } from '../columnar.js'
import { check } from '../faults.js'
import { readHead } from '../head.js'
import { columnarPython } from '../python.js'
import type { ShardIndex } from '../shard.js'
import { viewOf } from '../vector.js'
import type { ArrowDetail, DictionaryMessage } from './arrow-decode.js'
import { schemaOf, type ArrowField, type ArrowSchema } from './arrow-schema.js'
import { parseFooter, readMessage, readMetadata, recordBatchOf, type FieldData, type Message } from './messages.js'

const MAGIC = 'ARROW1'
const FOOTER_TAIL = 4 + MAGIC.length
/** What decoding may add to each slot: validity and a range. */
const SLOT_BYTES = 9
/** A guess at a dictionary value's size, so that a large dictionary is not counted whole for every batch. */
const DICTIONARY_VALUE_BYTES = 256

interface Contents {
  schema: ArrowSchema
  messages: AsyncIterable<[offset: number, Message]>
}

async function fileContents(source: ByteSource): Promise<Contents> {
  const tail = asBuffer(await source.read(Math.max(0, source.size - FOOTER_TAIL), FOOTER_TAIL))
  if (tail.toString('latin1', 4) !== MAGIC)
    throw truncatedError(source.name, 'it starts as an Arrow file, and has no footer')
  const length = tail.readInt32LE(0)
  const { schema, offsets } = parseFooter(await readMetadata(source, source.size - FOOTER_TAIL - length, length))
  check(schema, 'there is no schema')
  check(new Set(offsets).size === offsets.length, 'a record batch is listed twice')
  async function* messages(): Contents['messages'] {
    for (const offset of offsets) {
      const message = await readMessage(source, offset)
      check(message, 'a record batch is missing')
      yield [offset, message]
    }
  }
  return { schema: schemaOf(schema), messages: messages() }
}

async function streamContents(source: ByteSource): Promise<Contents> {
  const first = await readMessage(source, 0)
  check(first?.schema, 'there is no schema')
  async function* messages(offset: number): Contents['messages'] {
    for (let message; (message = await readMessage(source, offset)); offset = message.end) yield [offset, message]
    if (source.size - offset <= 8) return
    throw corruptError(source.name, 'more data follows the end of its stream', 'Keep each stream in a file of its own.')
  }
  return { schema: schemaOf(first.schema), messages: messages(first.end) }
}

function holdsNoNull({ children }: ArrowField, data: FieldData): boolean {
  return children.every((child, at) => {
    const inner = data.children[at] as FieldData | undefined
    return inner?.nulls === 0 && !child.dictionary && child.layout.form !== 'runs' && holdsNoNull(child, inner)
  })
}

async function decodedBytes(
  source: ByteSource,
  field: ArrowField,
  data: FieldData,
  compressed: boolean,
  dictionaries: Map<number, number>,
): Promise<number> {
  const width = widthOf(field.type)
  let bytes = 64 + data.length * (width === undefined ? SLOT_BYTES : width + 1)
  if (field.dictionary)
    return bytes + Math.min(dictionaries.get(field.dictionary.id) ?? 0, data.length * DICTIONARY_VALUE_BYTES)
  const { form } = field.layout
  for (const { offset, length } of data.buffers.slice(form === 'binary' ? 2 : form === 'view' ? 1 : Infinity)) {
    const size = compressed && length > 0 ? Number(viewOf(await source.read(offset, 8)).getBigInt64(0, true)) : length
    bytes += Math.max(size, length)
  }
  for (const [at, child] of field.children.entries())
    bytes += await decodedBytes(source, child, data.children[at], compressed, dictionaries)
  return bytes
}

function dictionaryField(fields: ArrowField[], id: number): ArrowField | undefined {
  for (const field of fields) {
    const found =
      field.dictionary?.id === id ? { ...field, dictionary: undefined } : dictionaryField(field.children, id)
    if (found) return found
  }
  return undefined
}

async function indexShard(source: ByteSource): Promise<ShardIndex<ArrowDetail>> {
  const head = await readHead(source)
  if (head.text.startsWith('FEA1')) {
    throw unsupportedError(
      source.name,
      'it is Feather version 1',
      'Read it with pyarrow, and write it again as version 2.',
    )
  }
  const stream = !head.text.startsWith(MAGIC)
  if (stream && !/^(\xff{4}|[^]{3}\0)/.test(head.text))
    throw corruptError(source.name, 'it is not an Arrow file or stream')
  const { schema, messages } = await (stream ? streamContents(source) : fileContents(source))
  const { fields, huggingFace } = schema
  const columns = fields.map(({ name, type, shape, layout }) => ({ name, type, shape, dense: layout.form !== 'runs' }))
  const [batches, groupRows, chunkBytes]: number[][] = [[], [], []]
  const dictionaries: DictionaryMessage[] = []
  const dictionaryBytes = new Map<number, number>()
  let { checksum } = head
  for await (const [offset, message] of messages) {
    checksum = crc32(message.bytes, checksum)
    if (message.dictionary) {
      const { id, isDelta: delta } = message.dictionary
      const field = dictionaryField(fields, id)
      check(field, 'a dictionary belongs to no column')
      const batch = recordBatchOf(message, [field])
      const size = await decodedBytes(source, field, batch.fields[0], batch.codec !== undefined, dictionaryBytes)
      dictionaryBytes.set(id, size + (delta ? (dictionaryBytes.get(id) ?? 0) : 0))
      dictionaries.push({ id, offset, delta })
      continue
    }
    const batch = recordBatchOf(message, fields)
    if (batch.rows === 0) continue
    batches.push(offset)
    groupRows.push(batch.rows)
    for (const [at, field] of fields.entries()) {
      columns[at].dense &&= holdsNoNull(field, batch.fields[at])
      chunkBytes.push(await decodedBytes(source, field, batch.fields[at], batch.codec !== undefined, dictionaryBytes))
    }
  }
  const detail = { fields, batches: Float64Array.from(batches), dictionaries, stream }
  return {
    columns,
    groupRows: Float64Array.from(groupRows),
    chunkBytes: Float64Array.from(chunkBytes),
    huggingFace,
    checksum,
    detail,
  }
}

export function index(context: IndexContext): Promise<IndexedData> {
  return indexColumnar({ kind: 'arrow-1', indexShard, decoder: new URL('./arrow-decode.js', import.meta.url) }, context)
}

export const python = columnarPython(() => bound('arrow_tables.read_arrow'))
