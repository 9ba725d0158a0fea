import { crc32 } from 'node:zlib'
import { parquetHeader } from 'hyparquet/src/column.js'
import type { Decompressor } from '../codecs.js'
import type { ColumnType } from '../column-type.js'
import { check, checkBytes, checkCount, unsupported } from '../faults.js'
import { bytesOf, concat, take, viewOf, type Vector } from '../vector.js'
import { prefixed, readHybrid, readValues } from './encodings.js'
import type { Leaf } from './parquet-schema.js'

/** One leaf of a row group. Levels are absent where the schema allows only zero. */
export interface LeafData {
  entries: number
  definitions?: Uint8Array
  repetitions?: Uint8Array
  /** Only those that are not null, in their physical type. */
  values: Vector
}

export type PageHeader = ReturnType<typeof parquetHeader>

interface Page {
  repetitions: Uint8Array
  definitions: Uint8Array
  values: Uint8Array
}

export function physicalType({ width }: Leaf): ColumnType {
  return { kind: 'bytes', width }
}

export function dataHeaderOf(header: PageHeader): { num_values: number; encoding: string } | undefined {
  return header.type === 'DATA_PAGE' ? header.data_page_header : header.data_page_header_v2
}

export function isIndexed(encoding: string | undefined): boolean {
  return encoding === 'RLE_DICTIONARY' || encoding === 'PLAIN_DICTIONARY'
}

function* pagesIn(parts: Uint8Array[]): Generator<[PageHeader, stored: Uint8Array], never> {
  for (const bytes of parts.map(bytesOf)) {
    for (const cursor = { view: viewOf(bytes), offset: 0 }; cursor.offset < bytes.length;) {
      const header = parquetHeader(cursor)
      const size = header.compressed_page_size
      check(Number.isInteger(size) && size >= 0 && cursor.offset + size <= bytes.length, 'a page runs past its column')
      const stored = bytes.subarray(cursor.offset, (cursor.offset += size))
      check(header.crc === undefined || header.crc === (crc32(stored) | 0), 'a page does not match its checksum')
      yield [header, stored]
    }
  }
  check(false, 'its pages hold fewer values than the footer says')
}

/** A version 1 page compresses its levels with its values, and a version 2 page does not. */
function splitPage(header: PageHeader, stored: Uint8Array, leaf: Leaf, decompress: Decompressor): Page {
  const { data_page_header: first, data_page_header_v2: second, uncompressed_page_size: size } = header
  if (header.type === 'DATA_PAGE_V2') {
    const middle = second!.repetition_levels_byte_length
    const end = middle + second!.definition_levels_byte_length
    check(middle >= 0 && end >= middle && end <= stored.length, 'a page ends before its levels do')
    const values = second!.is_compressed ? decompress(stored.subarray(end), size - end) : stored.subarray(end)
    return { repetitions: stored.subarray(0, middle), definitions: stored.subarray(middle, end), values }
  }
  let rest = decompress(stored, size)
  const nextLevels = (highest: number, encoding: string): Uint8Array => {
    if (highest === 0 || first!.num_values === 0) return new Uint8Array()
    if (encoding !== 'RLE') unsupported(`levels have the encoding ${encoding}`)
    const levels = prefixed(rest)
    rest = rest.subarray(4 + levels.length)
    return levels
  }
  const repetitions = nextLevels(leaf.repetition, first!.repetition_level_encoding)
  const definitions = nextLevels(leaf.definition, first!.definition_level_encoding)
  return { repetitions, definitions, values: rest }
}

/** Fills `levels`, and returns how many are the highest. */
function readLevels(bytes: Uint8Array, highest: number, levels: Uint8Array): number {
  readHybrid(bytes, 32 - Math.clz32(highest), levels)
  let count = 0
  for (let at = 0; at < levels.length; at++) {
    if (levels[at] === highest) count++
    else check(levels[at] < highest, 'a level is above what the schema allows')
  }
  return count
}

function lookUp(bytes: Uint8Array, count: number, dictionary: Vector | undefined, leaf: Leaf): Vector {
  check(dictionary && bytes.length > 0, 'a page refers to a dictionary that is not there')
  const indices = new Uint32Array(count)
  readHybrid(bytes.subarray(1), bytes[0], indices)
  for (let at = 0; at < count; at++) check(indices[at] < dictionary.length, 'an index lies outside its dictionary')
  return take(physicalType(leaf), dictionary, indices)
}

export function readRepetitions(page: Uint8Array, leaf: Leaf, decompress: Decompressor): Uint8Array {
  const [header, stored] = pagesIn([page]).next().value
  const levels = new Uint8Array(checkBytes(dataHeaderOf(header)!.num_values))
  readLevels(splitPage(header, stored, leaf, decompress).repetitions, leaf.repetition, levels)
  return levels
}

/** Decodes runs of pages, until they have given `entries` values and nulls. */
export function readPages(runs: Uint8Array[], entries: number, leaf: Leaf, decompress: Decompressor): LeafData {
  const [definitions, repetitions] = [leaf.definition, leaf.repetition].map((highest) =>
    highest > 0 ? new Uint8Array(entries) : undefined,
  )
  const pages = pagesIn(runs)
  const parts: Vector[] = []
  let dictionary: Vector | undefined
  for (let done = 0; done < entries;) {
    const [header, stored] = pages.next().value
    if (header.type === 'INDEX_PAGE') continue
    if (header.type === 'DICTIONARY_PAGE') {
      const count = checkCount(header.dictionary_page_header!.num_values)
      dictionary = readValues(decompress(stored, header.uncompressed_page_size), 'PLAIN', count, leaf)
      continue
    }
    const { num_values: count, encoding } = dataHeaderOf(header)!
    check(done + checkCount(count) <= entries, 'its pages hold more values than the footer says')
    const page = splitPage(header, stored, leaf, decompress)
    if (repetitions) readLevels(page.repetitions, leaf.repetition, repetitions.subarray(done, done + count))
    const present = definitions
      ? readLevels(page.definitions, leaf.definition, definitions.subarray(done, done + count))
      : count
    const indexed = present > 0 && isIndexed(encoding)
    parts.push(
      indexed ? lookUp(page.values, present, dictionary, leaf) : readValues(page.values, encoding, present, leaf),
    )
    done += count
  }
  return { entries, definitions, repetitions, values: concat(physicalType(leaf), parts) }
}
