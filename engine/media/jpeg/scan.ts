import type { Size } from '../raster.js'
import { isFrame } from './header.js'
import { HUFFMAN_TABLES, nextSegment, RESTART_INTERVAL, START_OF_SCAN, type Segment } from './segments.js'

/** A table's number is 0 to 3 for DC values, and has this added for the other coefficients. */
export const AC = 16

export interface Block {
  dcTable: number
  acTable: number
  component: number
}

/** How a JPEG whose one scan holds every component is coded. A unit is the blocks that cover one patch of pixels. */
export interface Scan {
  frame: Segment
  /** The scan's own header. Its data follows. */
  start: Segment
  /** For each number, 16 counts of codes and then their symbols. */
  tables: Map<number, Buffer>
  unit: Size
  blocks: Block[]
  /** In units, or 0 for none. */
  restartInterval: number
}

const MOST_BLOCKS = 10

/** Leaves out a table that has fewer symbols than codes. */
export function readTables(payload: Buffer, tables: Map<number, Buffer>): void {
  for (let start = 0, end; start < payload.length; start = end) {
    end = start + 17
    for (let at = start + 1; at < start + 17; at++) end += payload[at] ?? 0
    if (end <= payload.length) tables.set(payload[start], payload.subarray(start + 1, end))
    else tables.delete(payload[start])
  }
}

/** For a file that `decodesInRegions`. Undefined where it is coded in any unusual way. */
export function readScan(bytes: Buffer): Scan | undefined {
  const tables = new Map<number, Buffer>()
  let frame!: Segment
  let restartInterval = 0
  let start = nextSegment(bytes, 2)
  for (; start.marker !== START_OF_SCAN; start = nextSegment(bytes, start.end)) {
    if (start.marker === HUFFMAN_TABLES) readTables(bytes.subarray(start.start, start.end), tables)
    else if (start.marker === RESTART_INTERVAL) restartInterval = (bytes[start.start] << 8) | bytes[start.start + 1]
    else if (isFrame(start.marker)) frame ??= start
  }
  const components = bytes[start.start]
  const unit = { width: 8, height: 8 }
  const blocks: Block[] = []
  for (let component = 0; component < components; component++) {
    const [inFrame, inScan] = [frame.start + 6 + 3 * component, start.start + 1 + 2 * component]
    // A lone component goes block by block, whatever its sampling.
    const sampling = components === 1 ? 0x11 : bytes[inFrame + 1]
    const [across, down] = [sampling >> 4, sampling & 15]
    const block = { dcTable: bytes[inScan + 1] >> 4, acTable: AC + (bytes[inScan + 1] & 15), component }
    if (bytes[inFrame] !== bytes[inScan] || across * down === 0 || bytes[inScan + 1] & 0xcc) return undefined
    if (!tables.has(block.dcTable) || !tables.has(block.acTable)) return undefined
    unit.width = Math.max(unit.width, 8 * across)
    unit.height = Math.max(unit.height, 8 * down)
    for (let left = across * down; left > 0; left--) blocks.push(block)
  }
  return blocks.length <= MOST_BLOCKS ? { frame, start, tables, unit, blocks, restartInterval } : undefined
}
