import { isFrame, type JpegHeader } from './header.js'
import { readTables } from './scan.js'
import {
  END_OF_IMAGE,
  HUFFMAN_TABLES,
  nextSegment,
  markerOffsetOf,
  RESTART_INTERVAL,
  START_OF_SCAN,
} from './segments.js'

// libjpeg gives one warning both for padding after a scan, which is harmless, and for damage that made the picture
// end early. Following the Huffman codes tells them apart.

const RESTART_MARKER = /\xff[\xd0-\xd7]/
const SIXTEEN_ZEROS = 0xf0

/** From a code, with a 1 bit put before it, to its symbol. */
type HuffmanTable = Map<number, number>
/** The DC and AC table of each block in a unit. */
type Unit = [HuffmanTable, HuffmanTable][]

function codesOf(given: Buffer): HuffmanTable {
  const table: HuffmanTable = new Map()
  for (let length = 1, code = 2, symbol = 16; length <= 16; length++, code *= 2) {
    for (let left = given[length - 1]; left > 0; left--) table.set(code++, given[symbol++])
  }
  return table
}

class CodeWalker {
  private position = 0

  constructor(private readonly data: Buffer) {}

  get bitsLeft(): number {
    return this.data.length * 8 - this.position
  }

  /** Whether the rest of the current byte is all `bit`. */
  isPaddedWith(bit: 0 | 1): boolean {
    const mask = (1 << (this.bitsLeft % 8)) - 1
    return (this.data[Math.floor(this.position / 8)] & mask) === mask * bit
  }

  /** False where no encoder could have written the unit. */
  passUnit(unit: Unit): boolean {
    return unit.every(([dc, ac]) => this.passBlock(dc, ac)) && this.bitsLeft >= 0
  }

  private passBlock(dc: HuffmanTable, ac: HuffmanTable): boolean {
    if (this.passValue(dc) === undefined) return false
    let coefficient = 1
    while (coefficient < 64) {
      const symbol = this.passValue(ac)
      if (symbol === undefined) return false
      if (symbol !== SIXTEEN_ZEROS && (symbol & 15) === 0) return true
      coefficient += (symbol >> 4) + 1
    }
    return coefficient === 64
  }

  private passValue(table: HuffmanTable): number | undefined {
    for (let code = 1; code < 2 ** 16;) {
      code = code * 2 + ((this.data[Math.floor(this.position / 8)] >> (7 - (this.position++ % 8))) & 1)
      const symbol = table.get(code)
      if (symbol === undefined) continue
      this.position += symbol & 15
      return symbol
    }
    return undefined
  }
}

function isIntervalDamaged(stuffed: string, unit: Unit, count: number): boolean {
  const data = Buffer.from(stuffed.replaceAll('\xff\0', '\xff'), 'latin1')
  const walker = new CodeWalker(data)
  for (let done = 0; done < count; done++) if (!walker.passUnit(unit)) return true
  if (!walker.isPaddedWith(1) && !walker.isPaddedWith(0)) return true
  // What is left over is part of the picture if it reads as whole units, right up to a properly padded end.
  const leftOver = data.subarray(data.length - Math.floor(walker.bitsLeft / 8))
  if (new Set(leftOver).size < 16) return false
  while (walker.bitsLeft >= 8) if (!walker.passUnit(unit)) return false
  return walker.isPaddedWith(1)
}

/** Whether the compressed data of a JPEG that libjpeg could decode is surely damaged. Progressive ones never are. */
export function isEntropyDamaged(bytes: Buffer, { width, height, progressive, components }: JpegHeader): boolean {
  if (progressive) return false
  const tables = new Map<number, Buffer>()
  let sampling: { id: number; across: number; down: number }[] = []
  let restartInterval = 0
  for (let segment = nextSegment(bytes, 2); segment.marker !== END_OF_IMAGE;) {
    const { marker, start, end } = segment
    const payload = bytes.subarray(start, end)
    segment = nextSegment(bytes, end)
    if (marker === HUFFMAN_TABLES) readTables(payload, tables)
    if (marker === RESTART_INTERVAL) restartInterval = (payload[0] << 8) | payload[1]
    if (isFrame(marker)) {
      sampling = Array.from({ length: components }, (_, at) => {
        const [id, factors] = payload.subarray(6 + 3 * at)
        return { id, across: factors >> 4, down: factors & 15 }
      })
    }
    if (marker !== START_OF_SCAN) continue
    const unit: Unit = []
    let columns = width / 8 / Math.max(...sampling.map(({ across }) => across))
    let rows = height / 8 / Math.max(...sampling.map(({ down }) => down))
    for (let at = 0; at < payload[0]; at++) {
      const [id, selectors] = payload.subarray(1 + 2 * at)
      const component = payload[0] === components ? sampling[at] : sampling.find((candidate) => candidate.id === id)
      const [dc, ac] = [tables.get(selectors >> 4), tables.get(16 | (selectors & 15))]
      if (!component || !dc || !ac) return false
      // A scan of one component goes block by block, whatever its sampling.
      if (payload[0] === 1) [columns, rows] = [columns * component.across, rows * component.down]
      for (let blocks = payload[0] === 1 ? 1 : component.across * component.down; blocks > 0; blocks--)
        unit.push([codesOf(dc), codesOf(ac)])
    }
    const units = Math.ceil(columns) * Math.ceil(rows)
    const each = restartInterval || units
    const intervals = bytes.toString('latin1', end, markerOffsetOf(segment)).split(RESTART_MARKER)
    const expected = intervals.slice(0, Math.ceil(units / each))
    if (expected.some((data, at) => isIntervalDamaged(data, unit, Math.min(each, units - at * each)))) return true
  }
  return false
}
