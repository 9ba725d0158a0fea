import { CompressionCodecs } from 'hyparquet/src/constants.js'
import { itemSize, STORAGE } from '../../../tensor/dtype.js'
import type { ByteSource } from '../../../storage/byte-source.js'
import { decompressorFor } from '../codecs.js'
import type { ColumnType } from '../column-type.js'
import { check, checkBytes } from '../faults.js'
import type { ChunkDecoder, ShardIndex } from '../shard.js'
import { take, withoutNulls, wordsOf, type Vector } from '../vector.js'
import { cutAtPages, readPageTable, readRows, type LeafChunk, type PageTable } from './page-table.js'
import { physicalType, readPages, type LeafData } from './pages.js'
import type { Leaf, ParquetNode } from './parquet-schema.js'

export interface ParquetDetail {
  columns: { node: ParquetNode; leaves: Leaf[] }[]
  leafCount: number
  /** For each leaf of each group: offset, length, entries and codec. */
  chunks: Float64Array
}

export const CHUNK_NUMBERS = 4
/** Early parquet-mr left the dictionary page's header out of a chunk's length. */
const UNCOUNTED_HEADER_BYTES = 100

/** Where a node lies: an entry starts one of its slots if it repeats no deeper, and is defined at least as deep. */
interface Place {
  repetition: number
  definition: number
}

/** 8- and 16-bit integers are stored as INT32. */
function narrowed(type: ColumnType, values: Vector, { physical }: Leaf): Vector {
  if (type.kind !== 'number' || physical !== 'INT32' || itemSize(type.dtype) === 4) return values
  const data = new Uint8Array(values.length * itemSize(type.dtype))
  const narrow = new STORAGE[type.dtype](data.buffer, 0, values.length) as Uint8Array
  narrow.set(wordsOf(values.data!))
  return { ...values, data }
}

function leafVector(
  { type, leaf }: ParquetNode,
  { values }: LeafData,
  length: number,
  valid: Uint8Array | undefined,
): Vector {
  if (type.kind === 'null') return { length, children: [] }
  let spread = values
  if (valid) {
    const indices = new Uint32Array(length)
    for (let slot = 0, next = 0; slot < length; slot++) if (valid[slot]) indices[slot] = next++
    spread = take(physicalType(leaf!), values, indices, valid)
  }
  check(spread.length === length, 'its levels and values do not agree')
  return narrowed(type, spread, leaf!)
}

/** The node's slots, with each one's range of items where it is a list. Any leaf below a node describes it in full. */
function slotsOf(node: ParquetNode, { entries, definitions, repetitions, values }: LeafData, place: Place): Vector {
  if (!definitions || ((node.leaf || !repetitions) && values.length === entries))
    return { length: entries, children: [] }
  const startsSlot = (entry: number): boolean =>
    definitions[entry] >= place.definition && (!repetitions || repetitions[entry] <= place.repetition)
  let length = repetitions ? 0 : entries
  if (repetitions) for (let entry = 0; entry < entries; entry++) if (startsSlot(entry)) length++
  const valid = new Uint8Array(length)
  const offsets = node.type.kind === 'list' ? new Uint32Array(length + 1) : undefined
  let [slot, items] = [0, 0]
  for (let entry = 0; entry < entries; entry++) {
    if (startsSlot(entry)) {
      if (offsets) offsets[slot] = items
      valid[slot++] = definitions[entry] >= node.definition ? 1 : 0
    }
    if (offsets && definitions[entry] > node.definition && repetitions![entry] <= place.repetition + 1) items++
  }
  if (offsets) offsets[length] = items
  return {
    length,
    valid: withoutNulls(valid),
    starts: offsets?.subarray(0, length),
    ends: offsets?.subarray(1),
    children: [],
  }
}

/** Rebuilds nested values from the levels of their leaves. */
function assemble(node: ParquetNode, leaves: Map<number, LeafData>, place: Place): Vector {
  let first = node
  while (!first.leaf) first = first.children[0]
  const data = leaves.get(first.leaf.position)!
  const slots = slotsOf(node, data, place)
  if (node.leaf) return leafVector(node, data, slots.length, slots.valid)
  const inner = slots.ends ? { repetition: place.repetition + 1, definition: node.definition + 1 } : place
  const children = node.children.map((child) => assemble(child, leaves, inner))
  const expected = slots.ends ? (slots.ends.at(-1) ?? 0) : slots.length
  check(
    children.every(({ length }) => length === expected),
    'the parts of a nested value do not agree',
  )
  return { ...slots, children }
}

export function chunkDecoder(source: ByteSource, { detail, groupRows }: ShardIndex<ParquetDetail>): ChunkDecoder {
  const tables = new Map<number, PageTable>()

  const locate = async (group: number, leaf: Leaf): Promise<LeafChunk> => {
    const at = CHUNK_NUMBERS * (group * detail.leafCount + leaf.position)
    const [offset, counted, entries, codec] = detail.chunks.subarray(at, at + CHUNK_NUMBERS)
    const length = Math.min(counted + UNCOUNTED_HEADER_BYTES, source.size - offset)
    const decompress = await decompressorFor(CompressionCodecs[codec] ?? 'an unknown codec')
    return { source, leaf, offset, length, entries, decompress }
  }

  const tableOf = async (chunk: LeafChunk): Promise<PageTable> => {
    if (!tables.has(chunk.offset)) tables.set(chunk.offset, await readPageTable(chunk))
    return tables.get(chunk.offset)!
  }

  return {
    ranges: (group, column) => Promise.all(detail.columns[column].leaves.map((leaf) => locate(group, leaf))),
    async cut(group, column, whole, count) {
      const chunks = await Promise.all(detail.columns[column].leaves.map((leaf) => locate(group, leaf)))
      const largest = chunks.reduce((most, chunk) => (chunk.length > most.length ? chunk : most))
      return cutAtPages(await tableOf(largest), whole, count)
    },
    async decode(group, column, piece) {
      const { node, leaves } = detail.columns[column]
      const decoded = new Map<number, LeafData>()
      for (const leaf of leaves) {
        const chunk = await locate(group, leaf)
        const { offset, length, entries, decompress } = chunk
        const data =
          piece.end - piece.start < groupRows[group]
            ? await readRows(chunk, await tableOf(chunk), piece)
            : readPages([await source.read(offset, checkBytes(length))], entries, leaf, decompress)
        check(!data.repetitions?.[0], 'its first value goes on from a row that is not there')
        decoded.set(leaf.position, data)
      }
      return assemble(node, decoded, { repetition: 0, definition: 0 })
    },
  }
}
