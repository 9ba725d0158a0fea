import { parquetHeader } from 'hyparquet/src/column.js'
import { rethrowUnlessSampleFault } from '../../../errors/errors.js'
import type { ByteSource } from '../../../storage/byte-source.js'
import type { Decompressor } from '../codecs.js'
import { check, checkBytes } from '../faults.js'
import type { Piece } from '../shard.js'
import { slice, viewOf } from '../vector.js'
import { dataHeaderOf, isIndexed, physicalType, readPages, readRepetitions } from './pages.js'
import type { LeafData, PageHeader } from './pages.js'
import type { Leaf } from './parquet-schema.js'

/** Where one leaf of one row group is stored. */
export interface LeafChunk {
  source: ByteSource
  leaf: Leaf
  offset: number
  length: number
  entries: number
  decompress: Decompressor
}

interface PagePlace {
  offset: number
  length: number
  entries: number
  /** Once decoded, and without its dictionary. */
  bytes: number
  indexed: boolean
  /** The rows that start in it, and whether it goes on with one from the page before. For lists, found when needed. */
  rows?: { count: number; continued: boolean }
}

export interface PageTable {
  dictionary?: PagePlace
  pages: PagePlace[]
}

/** A header's length is not stored, and its statistics can make it long. */
async function headerAt(source: ByteSource, offset: number, end: number): Promise<[PageHeader, length: number]> {
  for (let size = 1024; ; size *= 16) {
    const bytes = await source.read(offset, checkBytes(Math.min(size, end - offset)))
    const cursor = { view: viewOf(bytes), offset: 0 }
    try {
      const header = parquetHeader(cursor)
      if (cursor.offset < size) return [header, cursor.offset]
    } catch (error) {
      rethrowUnlessSampleFault(error)
      if (bytes.length < size) throw error
    }
  }
}

/** Reads only the headers. */
export async function readPageTable({ source, leaf, offset, length, entries: total }: LeafChunk): Promise<PageTable> {
  const table: PageTable = { pages: [] }
  for (let [done, end] = [0, offset + length]; done < total;) {
    const [header, headerBytes] = await headerAt(source, offset, end)
    const data = dataHeaderOf(header)
    const entries = data?.num_values ?? 0
    const place: PagePlace = {
      offset,
      length: headerBytes + header.compressed_page_size,
      entries,
      bytes: Math.max(header.uncompressed_page_size, entries * (leaf.width ?? 8)),
      indexed: isIndexed(data?.encoding),
      rows: leaf.repetition === 0 ? { count: entries, continued: false } : undefined,
    }
    check(place.length >= headerBytes && (offset += place.length) <= end, 'a page runs past its column')
    check(entries >= 0 && (done += entries) <= total, 'its pages hold more values than the footer says')
    if (header.type === 'DICTIONARY_PAGE') table.dictionary = place
    else if (entries > 0) table.pages.push(place)
  }
  return table
}

/** Cuts where pages end. Among lists of differing lengths that is a guess, which only costs a page read twice. */
export function cutAtPages({ dictionary, pages }: PageTable, whole: Piece, count: number): Piece[] {
  const sum = (part: (page: PagePlace) => number): number => pages.reduce((total, page) => total + part(page), 0)
  const [allBytes, allEntries] = [sum(({ bytes }) => bytes), sum(({ entries }) => entries)]
  const shared = dictionary?.bytes ?? 0
  // The footer's estimate also covers ranges, levels and the column's other leaves.
  const growth = Math.max(1, (whole.bytes - shared) / allBytes)
  const pieces: Piece[] = []
  let [start, entries, bytes, extra] = [0, 0, 0, 0]
  pages.forEach((page, at) => {
    entries += page.entries
    bytes += page.bytes
    if (page.indexed) extra = shared
    const end = Math.round(whole.end * (entries / allEntries))
    // Each piece decodes the dictionary anew, so it must be worth that.
    const full = pages[at + 1]?.indexed ? bytes >= Math.max(extra, allBytes / count) : bytes + extra >= allBytes / count
    if (at < pages.length - 1 && !(full && end > start && end < whole.end && pieces.length < count - 1)) return
    pieces.push({ start, end, bytes: Math.max(extra, growth * bytes) })
    ;[start, bytes, extra] = [end, 0, 0]
  })
  return pieces
}

function countOf(levels: Uint8Array, level: number): number {
  let count = 0
  for (let at = 0; at < levels.length; at++) if (levels[at] === level) count++
  return count
}

/** Leaves out the first `skipped` rows that start in `data`, and all past the next `rows`. */
function sliceRows(data: LeafData, leaf: Leaf, skipped: number, rows: number): LeafData {
  const { entries, definitions, repetitions } = data
  const startOf = (row: number): number => {
    if (!repetitions) return row
    let entry = repetitions.indexOf(0)
    for (; row > 0 && entry >= 0; row--) entry = repetitions.indexOf(0, entry + 1)
    return entry < 0 ? entries : entry
  }
  const valuesBefore = (entry: number): number =>
    definitions ? countOf(definitions.subarray(0, entry), leaf.definition) : entry
  const [start, end] = [skipped, skipped + rows].map(startOf)
  if (end - start === entries) return data
  return {
    entries: end - start,
    definitions: definitions?.subarray(start, end),
    repetitions: repetitions?.subarray(start, end),
    values: slice(physicalType(leaf), data.values, valuesBefore(start), valuesBefore(end)),
  }
}

/** Decodes only the pages that hold a piece's rows. */
export async function readRows(
  chunk: LeafChunk,
  { dictionary, pages }: PageTable,
  { start, end }: Piece,
): Promise<LeafData> {
  const { source, leaf, decompress } = chunk
  const read = async (first: PagePlace, last = first): Promise<Uint8Array> =>
    source.read(first.offset, checkBytes(last.offset + last.length - first.offset))
  const wanted: PagePlace[] = []
  let [before, skipped] = [0, 0]
  for (const page of pages) {
    if (!page.rows) {
      const levels = readRepetitions(await read(page), leaf, decompress)
      page.rows = { count: countOf(levels, 0), continued: levels[0] > 0 }
    }
    if (before > end || (before === end && !page.rows.continued)) break
    if (wanted.length === 0) skipped = start - before
    if ((before += page.rows.count) > start) wanted.push(page)
  }
  check(before >= end, 'its pages hold fewer rows than the footer says')
  const parts = dictionary && wanted.some(({ indexed }) => indexed) ? [await read(dictionary)] : []
  parts.push(await read(wanted[0], wanted.at(-1)))
  const entries = wanted.reduce((sum, page) => sum + page.entries, 0)
  return sliceRows(readPages(parts, entries, leaf, decompress), leaf, skipped, end - start)
}
