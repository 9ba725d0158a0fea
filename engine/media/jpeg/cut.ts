import { alignUp, asBuffer, copyBytes } from '../../runtime/memory.js'
import type { Box, Size } from '../raster.js'
import { scratchKernel } from '../scratch-kernel.js'
import { AC, readScan, type Scan } from './scan.js'
import { END_OF_IMAGE, HUFFMAN_TABLES, markerOffsetOf, RESTART_INTERVAL } from './segments.js'

/** The exports of assembly/index.ts. */
interface Kernel {
  checksum(start: number, length: number, seed: number): number
  prepareTable(table: number, counts: number, isDc: boolean): number
  unstuff(from: number, end: number, top: number, ends: number, intervals: number): number
  open(top: number, length: number, blocks: number, interval: number, index: number, spacing: number): void
  survey(units: number, ends: number): number
  thin(count: number, every: number): void
  cut(first: number, width: number, rows: number, stride: number, scratch: number, target: number): number
}

/** A JPEG of part of another, with the same coefficients. Its memory lasts until the next cut. */
export interface Cut extends Box {
  bytes: Buffer
  /** Makes later cuts of the same bytes faster. Undefined where the index that was given served. */
  index: Uint8Array | undefined
}

// The kernel's memory starts with a unit's blocks, one table as the file gives it, and the eight prepared tables.
const BLOCKS_AT = 32
const COUNTS_AT = 256
const TABLE_BYTES = 16_384
/** With more symbols, a count to which sizes were added could overflow its byte. */
const MOST_TABLE_BYTES = 16 + 255
const ENDS_AT = 9 * TABLE_BYTES
const SLACK_BYTES = 1024
/** An index is the file's checksum, and then its entries. */
const CHECKSUM_BYTES = 4
const ENTRY_BYTES = 10
/** A denser index would save little more. */
const DATA_BYTES_AN_ENTRY = 256
/** What a unit may grow by where it is joined to another, and the header by its new segments. */
const JOIN_BYTES = 40
const ADDED_HEADER_BYTES = 2048
/** Positions are 32-bit counts of bits. */
const MOST_FILE_BYTES = 2 ** 26
const MOST_KEPT_BYTES = 64 * 2 ** 20
/** Chroma is interpolated from its neighbours, which the outermost pixels of a cut lack. */
const MARGIN = 4
const DC_SIZES = 12

const kernelWith = scratchKernel<Kernel>(new URL('./scan.wasm', import.meta.url), MOST_KEPT_BYTES)

const tableAt = (number: number): number => TABLE_BYTES * (number < AC ? 1 + number : 5 + number - AC)

/** A table that was fitted to its file may lack a size that a join needs. Codes added at its end change no others. */
function withEverySize(table: Buffer): Buffer {
  let present = 0
  for (let at = 16; at < table.length; at++) if (table[at] < DC_SIZES) present |= 1 << table[at]
  if (present === 2 ** DC_SIZES - 1) return table
  const completed = Buffer.allocUnsafe(table.length + DC_SIZES)
  completed.set(table)
  let end = table.length
  for (let size = 0; size < DC_SIZES; size++) if (!(present & (1 << size))) completed[end++] = size
  completed[15] += end - table.length
  return completed.subarray(0, end)
}

/** The start and length of the whole units that cover a span, cut off where the pixels are no longer needed. */
function cover(start: number, length: number, whole: number, unit: number): [number, number] {
  const margin = unit > 8 ? MARGIN : 0
  const first = Math.floor(Math.max(0, start - margin) / unit) * unit
  return [first, Math.min(whole, start + length + margin) - first]
}

/** Gives the header's copy at `at` another size, no restarts, and `tables` in place of its own. Returns its end. */
function writeHeader(
  heap: Buffer,
  at: number,
  file: Buffer,
  scan: Scan,
  size: Size,
  tables: Map<number, Buffer>,
): number {
  const { frame, start } = scan
  let end = at + markerOffsetOf(start)
  heap.writeUInt16BE(size.height, at + frame.start + 1)
  heap.writeUInt16BE(size.width, at + frame.start + 3)
  for (const [number, table] of tables) {
    heap.set([0xff, HUFFMAN_TABLES, (table.length + 3) >> 8, table.length + 3, number], end)
    end += 5 + table.copy(heap, end + 5)
  }
  heap.set([0xff, RESTART_INTERVAL, 0, 4, 0, 0], end)
  return end + 6 + file.copy(heap, end + 6, markerOffsetOf(start), start.end)
}

/**
 * A JPEG that covers `region` of one that `decodesInRegions`, and decodes to the same pixels there. Unless `index`
 * is what an earlier cut of these same bytes gave, every code in the file is checked, and an index of at most
 * `indexRoom` bytes is made. Undefined if anything is irregular.
 */
export function cutJpeg(
  encoded: Uint8Array,
  size: Size,
  region: Box,
  indexRoom: number,
  index?: Uint8Array,
): Cut | undefined {
  const file = asBuffer(encoded)
  const scan = readScan(file)
  if (!scan || file.length > MOST_FILE_BYTES) return undefined
  const { unit, blocks } = scan
  const [columns, rows] = [Math.ceil(size.width / unit.width), Math.ceil(size.height / unit.height)]
  const units = columns * rows
  // A block takes at least two bits.
  if (units > 4 * file.length) return undefined
  const interval = scan.restartInterval || units
  const intervals = Math.ceil(units / interval)
  const dataBytes = file.length - scan.start.end
  if (intervals > dataBytes / 2) return undefined
  const spacing = Math.ceil(units / Math.ceil(dataBytes / DATA_BYTES_AN_ENTRY))
  const entries = 1 + Math.floor(units / spacing)
  // The cut that makes an index uses all of it, but only every so many entries may fit the room.
  const every = Math.ceil(entries / Math.floor((indexRoom - CHECKSUM_BYTES) / ENTRY_BYTES))
  const indexBytes = CHECKSUM_BYTES + ENTRY_BYTES * Math.ceil(entries / every)
  const mostCutBytes = dataBytes + JOIN_BYTES * (rows + intervals)
  const indexAt = ENDS_AT + 4 * intervals
  const entriesAt = indexAt + CHECKSUM_BYTES
  const top = entriesAt + ENTRY_BYTES * entries + SLACK_BYTES + dataBytes
  const scratch = top + SLACK_BYTES + mostCutBytes
  const fileAt = alignUp(scratch, 64)
  const { kernel, heap } = kernelWith(fileAt + scan.start.end + ADDED_HEADER_BYTES + 2 * mostCutBytes + SLACK_BYTES)

  const prepare = (number: number, table: Buffer): boolean => {
    if (table.length > MOST_TABLE_BYTES) return false
    heap.set(table, COUNTS_AT)
    return kernel.prepareTable(tableAt(number), COUNTS_AT, number < AC) !== 0
  }
  const completed = new Map<number, Buffer>()
  for (const number of new Set(blocks.flatMap(({ dcTable, acTable }) => [dcTable, acTable]))) {
    const table = scan.tables.get(number)!
    if (!prepare(number, table)) return undefined
    const complete = number < AC ? withEverySize(table) : table
    if (complete !== table) completed.set(number, complete)
  }
  new Uint32Array(heap.buffer).set(
    blocks.flatMap(({ dcTable, acTable, component }) => [tableAt(dcTable), tableAt(acTable), component]),
    BLOCKS_AT / 4,
  )
  copyBytes(heap, fileAt, file)
  if (!kernel.unstuff(fileAt + scan.start.end, fileAt + file.length, top, ENDS_AT, intervals)) return undefined
  const checksum = kernel.checksum(fileAt, file.length, every)
  const isIndexed = index?.length === indexBytes && asBuffer(index).readInt32LE() === checksum
  const apart = isIndexed ? every * spacing : spacing
  kernel.open(top, heap.readUInt32LE(indexAt - 4), blocks.length, interval, entriesAt, apart)
  if (isIndexed) copyBytes(heap, indexAt, index)
  else if (kernel.survey(units, ENDS_AT)) heap.writeInt32LE(checksum, indexAt)
  else return undefined
  // Only now, since the added codes are damage in the file itself.
  for (const [number, table] of completed) if (!prepare(number, table)) return undefined

  const [left, width] = cover(region.left, region.width, size.width, unit.width)
  const [upper, height] = cover(region.top, region.height, size.height, unit.height)
  const first = (upper / unit.height) * columns + left / unit.width
  const dataAt = writeHeader(heap, fileAt, file, scan, { width, height }, completed)
  const end = kernel.cut(
    first,
    Math.ceil(width / unit.width),
    Math.ceil(height / unit.height),
    columns,
    scratch,
    dataAt,
  )
  heap.set([0xff, END_OF_IMAGE], end)
  const bytes = heap.subarray(fileAt, end + 2)
  if (!isIndexed) kernel.thin(entries, every)
  const made = isIndexed ? undefined : heap.subarray(indexAt, indexAt + indexBytes)
  return { bytes, left, top: upper, width, height, index: made }
}
