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
  starts = new Int32Array(64)
  ends = new Int32Array(64)
  bytes: Buffer = Buffer.alloc(0)
  private quoted = new Int32Array(64)
  private readonly delimiter: number
  private readonly quote: number
  private readonly trim: boolean

  constructor({ delimiter, quotes, trim }: Pick<CsvDialect, 'delimiter' | 'quotes' | 'trim'>) {
    this.delimiter = delimiter.charCodeAt(0)
    this.quote = quotes ? QUOTE : -1
    this.trim = trim
  }

  /** Returns where the next row starts, or INCOMPLETE. It stops early once it has `cells` cells. */
  parse(bytes: Buffer, at: number, end: number, final: boolean, cells = Infinity): number {
    const { delimiter, quote } = this
    this.bytes = bytes
    this.count = this.lines = 0
    this.fault = undefined
    for (;;) {
      const cell = Math.min(this.count, MAX_COLUMNS)
      if (cell === this.starts.length) this.grow()
      const first = at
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
        this.starts[cell] = this.trim ? rest : first
        this.ends[cell] = this.trim ? last : at
      } else if (last > rest) this.fault = 'text after a closing quote'
      this.quoted[cell] = quoted ? 1 : 0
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
    for (const name of ['starts', 'ends', 'quoted'] as const) {
      const grown = new Int32Array(2 * this[name].length)
      grown.set(this[name])
      this[name] = grown
    }
  }
}
