import { crc32 } from 'node:zlib'
import type { ColumnChunk, ColumnMetaData, FileMetaData } from 'hyparquet'
import { CompressionCodecs } from 'hyparquet/src/constants.js'
import { parquetMetadata } from 'hyparquet/src/metadata.js'
import type { BatchscopeError } from '../../../errors/errors.js'
import { bound } from '../../../codegen/python-code.js'
import { asBuffer } from '../../../runtime/memory.js'
import type { ByteSource } from '../../../storage/byte-source.js'
import { corruptError, truncatedError, unsupportedError } from '../../../storage/data-errors.js'
import type { IndexContext, IndexedData } from '../../format.js'
import { schemaOf, type ArrowSchema } from '../arrow/arrow-schema.js'
import { parseMessage, readMetadata } from '../arrow/messages.js'
import type { ColumnType } from '../column-type.js'
import { indexColumnar } from '../columnar.js'
import { check, checkCount, unsupported } from '../faults.js'
import { readHead } from '../head.js'
import { columnarPython } from '../python.js'
import type { ShardColumn, ShardIndex } from '../shard.js'
import { CHUNK_NUMBERS, type ParquetDetail } from './parquet-decode.js'
import { columnsOf, leavesOf, type Leaf, type ParquetNode } from './parquet-schema.js'

const TAIL_BYTES = 8
/** What decoding may add to each slot: validity and a range. */
const SLOT_BYTES = 9
/** A guess at how far shared prefixes expand, where the footer does not say. */
const PREFIX_GROWTH = 8
/** The PyTorch export loads a split up to this size whole, once for all workers. */
const LARGEST_LOADED_BYTES = 2 * 2 ** 30

function encryptedError(file: string): BatchscopeError {
  return unsupportedError(file, 'it is encrypted Parquet', 'Decrypt it with pyarrow, and write it again.')
}

async function readFooter(source: ByteSource): Promise<{ footer: FileMetaData; checksum: number }> {
  const head = await readHead(source)
  const tail = asBuffer(await source.read(source.size - TAIL_BYTES, TAIL_BYTES))
  const magic = tail.toString('latin1', 4)
  if (magic === 'PARE') throw encryptedError(source.name)
  if (magic !== 'PAR1' && head.text.startsWith('PAR1'))
    throw truncatedError(source.name, 'its Parquet footer is missing')
  if (magic !== 'PAR1') throw corruptError(source.name, 'it is not a Parquet file')
  const length = tail.readUInt32LE(0) + TAIL_BYTES
  check(length <= source.size, 'the footer claims more bytes than the file holds')
  const bytes = await readMetadata(source, source.size - length, length)
  return { footer: parquetMetadata(bytes, { geoparquet: false }), checksum: crc32(bytes, head.checksum) }
}

/** pyarrow keeps what Parquet cannot say, such as a list's fixed size, in an Arrow schema. It is only a hint. */
function embeddedSchema(encoded: string | undefined): ArrowSchema | undefined {
  try {
    const bytes = Buffer.from(encoded ?? '', 'base64')
    return schemaOf(parseMessage(bytes.subarray(bytes.readInt32LE(0) === -1 ? 8 : 4)).schema!)
  } catch {
    return undefined
  }
}

function refine(type: ColumnType, hint: ColumnType | undefined): void {
  if (type.kind === 'number' && type.dtype === 'int8' && hint?.kind === 'number' && hint.dtype === 'bool')
    type.dtype = 'bool'
  if (type.kind !== 'list' || hint?.kind !== 'list') return
  type.size = hint.size
  refine(type.item, hint.item)
}

/** Whether the chunk's counts show that no list in `node` holds a null. */
function holdsNoNull(node: ParquetNode, { statistics, size_statistics: sizes }: ColumnMetaData): boolean {
  const histogram = sizes?.definition_level_histogram
  for (let list = node; list.type.kind === 'list'; list = list.children[0]) {
    const itemLevel = list.definition + 1
    const nullable = list.children[0].definition > itemLevel
    if (nullable && (histogram?.[itemLevel] ?? statistics?.null_count) !== 0n) return false
  }
  return true
}

function decodedBytes({ width, repetition }: Leaf, rows: number, chunk: ColumnMetaData): number {
  const entries = Number(chunk.num_values)
  const lists = repetition === 0 ? 0 : rows + (repetition - 1) * Math.max(rows, entries / 4)
  const slots = 256 + rows + lists * SLOT_BYTES + entries * (width === undefined ? SLOT_BYTES : width + 1)
  if (width !== undefined) return slots
  const stored = Math.max(Number(chunk.total_uncompressed_size) || 0, Number(chunk.total_compressed_size))
  if (!chunk.encodings?.includes('DELTA_BYTE_ARRAY')) return slots + stored
  return (
    slots + Math.max(stored, Number(chunk.size_statistics?.unencoded_byte_array_data_bytes ?? stored * PREFIX_GROWTH))
  )
}

/** A chunk's offset, length, entries and codec. */
function locate(source: ByteSource, chunk: ColumnChunk, leaf: Leaf, rows: number): number[] {
  if (chunk.crypto_metadata) throw encryptedError(source.name)
  if (chunk.file_path) unsupported('a column lies in another file')
  const { meta_data: meta } = chunk
  check(meta?.type === leaf.physical, 'a column does not match the schema')
  if (meta.codec === 'LZO') unsupported('a column is compressed with LZO')
  const entries = checkCount(Number(meta.num_values))
  check(leaf.repetition > 0 ? entries >= rows : entries === rows, 'a column does not have as many rows as its group')
  // Some writers give an offset of zero for a page that is not there.
  const offset = Math.min(...[meta.dictionary_page_offset, meta.data_page_offset].map((at) => Number(at) || Infinity))
  const length = Number(meta.total_compressed_size)
  check(
    offset > 0 && length >= 0 && offset + length <= source.size,
    'a column claims bytes that the file does not hold',
  )
  return [offset, length, entries, CompressionCodecs.indexOf(meta.codec)]
}

async function indexShard(source: ByteSource): Promise<ShardIndex<ParquetDetail>> {
  const { footer, checksum } = await readFooter(source)
  const notes = new Map(footer.key_value_metadata?.map(({ key, value }) => [key, value]))
  const arrow = embeddedSchema(notes.get('ARROW:schema'))
  const trees = columnsOf(footer.schema).map(({ name, node }) => ({ name, node, leaves: leavesOf(node) }))
  const columns = trees.map(({ name, node }, at): ShardColumn => {
    const hint = arrow?.fields[at]?.name === name ? arrow.fields[at] : undefined
    refine(node.type, hint?.type)
    return { name, type: node.type, shape: hint?.shape, dense: true }
  })
  const leafCount = trees.reduce((sum, { leaves }) => sum + leaves.length, 0)
  // The groups' own counts are trusted: some writers leave the file's total at zero.
  const groups = footer.row_groups.filter(({ num_rows: rows }) => rows !== 0n)
  check(
    groups.every((group) => group.columns.length === leafCount),
    'a row group does not match the schema',
  )
  const groupRows = Float64Array.from(groups, ({ num_rows: rows }) => checkCount(Number(rows)))
  const chunks = new Float64Array(groups.length * leafCount * CHUNK_NUMBERS)
  const chunkBytes = new Float64Array(groups.length * columns.length)
  groups.forEach(({ columns: stored }, group) => {
    trees.forEach(({ node, leaves }, column) => {
      for (const leaf of leaves) {
        const chunk = stored[leaf.position]
        chunks.set(locate(source, chunk, leaf, groupRows[group]), CHUNK_NUMBERS * (group * leafCount + leaf.position))
        chunkBytes[group * columns.length + column] += decodedBytes(leaf, groupRows[group], chunk.meta_data!)
        columns[column].dense &&= holdsNoNull(node, chunk.meta_data!)
      }
    })
  })
  const huggingFace = notes.get('huggingface') ?? arrow?.huggingFace
  return { columns, groupRows, chunkBytes, huggingFace, checksum, detail: { columns: trees, leafCount, chunks } }
}

export function index(context: IndexContext): Promise<IndexedData> {
  return indexColumnar(
    { kind: 'parquet-1', indexShard, decoder: new URL('./parquet-decode.js', import.meta.url) },
    context,
  )
}

export const python = columnarPython((bytes) =>
  bound(bytes > LARGEST_LOADED_BYTES ? 'arrow_tables.read_large_parquet' : 'arrow_tables.read_parquet'),
)
