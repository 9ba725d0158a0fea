import type { CsvDialect } from '../table/layout.js'
import { CARRIAGE_RETURN, LINE_FEED, MAX_COLUMNS } from './records.js'

const [QUOTE, SPACE, TAB] = Buffer.from('" \t')

export const INCOMPLETE = -1

/**
 * Splits rows into byte ranges, reusing its arrays. The CSV libraries make a string of every cell, which is
 * several times too slow for indexing millions of rows.
 */
export class CsvRow {
  /** The number of cells, which stops growing just past the limit on columns. */
  count = 0
  /** The line breaks in the row, its last included. */
  lines = 0
  fault?: 'a quote that is never closed' | 'text after a closing quote'
  /** Each cell without its quotes, and without the spaces outside them. */
  starts = new Int32Array(64)
  ends = new Int32Array(64)
  bytes: Buffer = Buffer.alloc(0)
  private quoted = new Int32Array(64)
  /** Where the delimiter or line end after each cell is. */
  private stops = new Int32Array(64)
  private rowStart = 0
  private readonly delimiter: number
  private readonly quote: number

  constructor({ delimiter, quotes }: Pick<CsvDialect, 'delimiter' | 'quotes'>) {
    this.delimiter = delimiter.charCodeAt(0)
    this.quote = quotes ? QUOTE : -1
  }

  /** Returns where the next row starts, or INCOMPLETE. It stops early once it has `cells` cells. */
  parse(bytes: Buffer, at: number, end: number, final: boolean, cells = MAX_COLUMNS + 2): number {
    const { delimiter, quote } = this
    this.bytes = bytes
    this.rowStart = at
    this.count = this.lines = 0
    this.fault = undefined
    for (;;) {
      const cell = Math.min(this.count, MAX_COLUMNS)
      if (cell === this.starts.length) this.grow()
      while (at < end && this.isSpace(bytes[at])) at++
      const quoted = at < end && bytes[at] === quote
      if (quoted) {
        this.starts[cell] = at + 1
        this.ends[cell] = at = this.closingQuote(at + 1, end)
        if (at < end) at++
      }
      const rest = at
      let byte = 0
      while (at < end && (byte = bytes[at]) !== delimiter && byte !== LINE_FEED && byte !== CARRIAGE_RETURN) at++
      let last = at
      while (last > rest && this.isSpace(bytes[last - 1])) last--
      if (!quoted) {
        this.starts[cell] = rest
        this.ends[cell] = last
      } else if (last > rest) this.fault = 'text after a closing quote'
      this.quoted[cell] = quoted ? 1 : 0
      this.stops[cell] = at
      this.count = cell + 1
      if (at === end) return final ? end : INCOMPLETE
      at++
      if (byte === delimiter && this.count < cells) continue
      this.lines++
      if (byte !== CARRIAGE_RETURN) return at
      if (at === end) return final ? end : INCOMPLETE
      return bytes[at] === LINE_FEED ? at + 1 : at
    }
  }

  text(cell: number): string {
    const text = this.bytes.toString('utf8', this.starts[cell], this.ends[cell])
    return this.quoted[cell] && text.includes('"') ? text.replaceAll('""', '"') : text
  }

  /** The text with any spaces around it, unless those lie outside quotes. */
  untrimmed(cell: number): string {
    return this.quoted[cell] ? this.text(cell) : this.written(cell)
  }

  /** All that stands between the delimiters. */
  written(cell: number): string {
    return this.bytes.toString('utf8', cell === 0 ? this.rowStart : this.stops[cell - 1] + 1, this.stops[cell])
  }

  isEmpty(cell: number): boolean {
    return this.starts[cell] === this.ends[cell]
  }

  /** A lone `""` is not blank: that is how a table of one column writes a missing value. */
  isBlank(): boolean {
    for (let cell = 0; cell < this.count; cell++) if (!this.isEmpty(cell)) return false
    return !this.fault && (this.count > 1 || !this.quoted[0])
  }

  private isSpace(byte: number): boolean {
    return byte === SPACE || (byte === TAB && byte !== this.delimiter)
  }

  private closingQuote(at: number, end: number): number {
    const { bytes } = this
    for (; at < end; at++) {
      const byte = bytes[at]
      if (byte > QUOTE) continue
      if (byte === QUOTE) {
        if (at + 1 === end || bytes[at + 1] !== QUOTE) return at
        at++
      } else if (byte === LINE_FEED || (byte === CARRIAGE_RETURN && bytes[at + 1] !== LINE_FEED)) this.lines++
    }
    this.fault = 'a quote that is never closed'
    return end
  }

  private grow(): void {
    for (const name of ['starts', 'ends', 'quoted', 'stops'] as const) {
      const grown = new Int32Array(2 * this[name].length)
      grown.set(this[name])
      this[name] = grown
    }
  }
}
