import type { BatchscopeError } from '../../../errors/errors.js'
import { formatBytes, formatCount } from '../../../errors/wording.js'
import { asBuffer } from '../../../runtime/memory.js'
import type { ByteSource } from '../../../storage/byte-source.js'
import { corruptError, truncatedError } from '../../../storage/data-errors.js'
import { LIMITS, limitError } from '../../../storage/limits.js'

/* A COCO file may be larger than a string can be. This finds its entries, and JSON.parse reads each. */

const [QUOTE, COMMA, COLON, BACKSLASH, SPACE, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] =
  Buffer.from('",:\\ []{}')
const WINDOW_BYTES = 2 ** 22

/** One element of a list at the top of the file. It is valid only during the visit. */
export interface Entry {
  section: string
  /** From 1. */
  number: number
  offset: number
  bytes: Buffer
  /** Where its longest list or object lies in `bytes`. */
  bulk: [start: number, end: number]
}

class Cursor {
  bulk: Entry['bulk'] = [0, 0]
  private bytes: Buffer = Buffer.alloc(0)
  private at = 0

  constructor(
    private readonly source: ByteSource,
    private base: number,
  ) {}

  get offset(): number {
    return this.base + this.at
  }

  /** The next byte that is not a space, or undefined at the end. */
  async peek(): Promise<number | undefined> {
    do {
      while (this.at < this.bytes.length && this.bytes[this.at] <= SPACE) this.at++
    } while (this.at === this.bytes.length && (await this.readMore()))
    return this.bytes[this.at]
  }

  /** Passes the next byte if it is `byte`. */
  async skips(byte: number): Promise<boolean> {
    const found = (this.bytes[this.at] > SPACE ? this.bytes[this.at] : await this.peek()) === byte
    if (found) this.at++
    return found
  }

  async expect(byte: number, where: string): Promise<void> {
    if (!(await this.skips(byte))) throw this.misplaced(where)
  }

  misplaced(where: string): BatchscopeError {
    if (this.at >= this.bytes.length) return truncatedError(this.source.name, `it ends ${where}`)
    const found = JSON.stringify(this.bytes.toString('utf8', this.at, this.at + 20))
    const cause = `it is not valid JSON at byte ${formatCount(this.offset)}, ${where}: ${found}`
    return corruptError(this.source.name, cause, 'Mend the file, or export it again.')
  }

  /** Passes one value, or returns undefined if the file ends first. */
  async value(): Promise<Buffer | undefined> {
    await this.peek()
    let end = this.endOfValue()
    while (end < 0 && (await this.readMore())) end = this.endOfValue()
    const start = this.at
    this.at = end < 0 ? this.bytes.length : end
    return end > start ? this.bytes.subarray(start, end) : undefined
  }

  private async readMore(): Promise<boolean> {
    const kept = this.bytes.length - this.at
    if (kept > LIMITS.lineBytes) {
      const cause = `its entry at byte ${formatCount(this.offset)} is longer than ${formatBytes(LIMITS.lineBytes)}`
      throw limitError(this.source.name, cause)
    }
    const length = Math.min(this.source.size - this.offset, Math.max(WINDOW_BYTES, 2 * kept))
    if (length === kept) return false
    this.base = this.offset
    this.at = 0
    // Reusing the memory keeps a large file from piling up for the collector.
    this.bytes = asBuffer(
      await this.source.read(this.base, length, length <= this.bytes.length ? this.bytes : undefined),
    )
    return true
  }

  private endOfValue(): number {
    const { bytes, at: start } = this
    const { length } = bytes
    let depth = 0
    let inner = 0
    this.bulk = [0, 0]
    for (let at = start; at < length; at++) {
      // Nearly all of a file is the digits of polygons, which lie between a quote and a bracket in ASCII.
      if (depth > 0) while (at < length && bytes[at] < OPEN_LIST && bytes[at] !== QUOTE) at++
      const byte = bytes[at]
      if (byte === QUOTE) {
        for (at++; at < length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++
        if (depth === 0 && at < length) return at + 1
      } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
        if (++depth === 2) inner = at
      } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
        if (depth <= 1) return at + depth
        if (--depth === 1 && at - inner > this.bulk[1] - this.bulk[0]) this.bulk = [inner - start, at + 1 - start]
      } else if (depth === 0 && byte === COMMA) return at
    }
    return -1
  }
}

async function scanList(cursor: Cursor, section: string, visit: (entry: Entry) => void): Promise<void> {
  if (await cursor.skips(CLOSE_LIST)) return
  let number = 0
  do {
    const bytes = await cursor.value()
    if (!bytes) throw cursor.misplaced(`in entry ${number + 1} of "${section}"`)
    visit({ section, number: ++number, offset: cursor.offset - bytes.length, bytes, bulk: cursor.bulk })
  } while (await cursor.skips(COMMA))
  await cursor.expect(CLOSE_LIST, `after entry ${number} of "${section}"`)
}

/** Visits each element of each list in the object that the file is, and returns the names of those lists. */
export async function scanEntries(source: ByteSource, start: number, visit: (entry: Entry) => void): Promise<string[]> {
  const cursor = new Cursor(source, start)
  const sections: string[] = []
  let where = 'where its object should start'
  await cursor.expect(OPEN_OBJECT, where)
  do {
    const name = (await cursor.peek()) === QUOTE && (await cursor.value())?.toString().slice(1, -1)
    if (typeof name !== 'string') throw cursor.misplaced(where)
    where = `after "${name}"`
    await cursor.expect(COLON, where)
    if (await cursor.skips(OPEN_LIST)) {
      sections.push(name)
      await scanList(cursor, name, visit)
    } else if (!(await cursor.value())) throw cursor.misplaced(where)
  } while (await cursor.skips(COMMA))
  await cursor.expect(CLOSE_OBJECT, where)
  if ((await cursor.peek()) !== undefined) throw cursor.misplaced('after its object')
  return sections
}
