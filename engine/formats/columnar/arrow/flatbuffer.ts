import { asBuffer } from '../../../runtime/memory.js'
import { check } from '../faults.js'
import { viewOf } from '../vector.js'

/** A table in a FlatBuffer, whose fields are asked for by number. Any read outside the buffer throws. */
export class FlatTable {
  private constructor(
    private readonly bytes: Buffer,
    private readonly view: DataView,
    private readonly start: number,
    /** Tables may be shared, so a small buffer could otherwise describe an endless tree. */
    private readonly budget: { bytes: number },
  ) {
    this.spend(4)
  }

  static root(bytes: Uint8Array): FlatTable {
    const view = viewOf(bytes)
    return new FlatTable(asBuffer(bytes), view, view.getUint32(0, true), { bytes: 8 * bytes.length })
  }

  integer(field: number, width: 1 | 2 | 4 | 8, fallback = 0): number {
    const at = this.locate(field)
    if (at === undefined) return fallback
    return width === 8 ? Number(this.view.getBigInt64(at, true)) : this.bytes.readIntLE(at, width)
  }

  table(field: number): FlatTable | undefined {
    const at = this.locate(field)
    return at === undefined ? undefined : this.tableAt(at)
  }

  tables(field: number): FlatTable[] {
    const { start, length } = this.vector(field, 4)
    return Array.from({ length }, (_, at) => this.tableAt(start + 4 * at))
  }

  text(field: number): string {
    const { start, length } = this.vector(field, 1)
    return this.bytes.toString('utf8', start, start + length)
  }

  /** A vector of integers, or of structs made of `perItem` integers each. */
  integers(field: number, width: 4 | 8, perItem = 1): number[] {
    const { start, length } = this.vector(field, width * perItem)
    return Array.from({ length: length * perItem }, (_, at) =>
      width === 4 ? this.view.getInt32(start + 4 * at, true) : Number(this.view.getBigInt64(start + 8 * at, true)),
    )
  }

  private spend(bytes: number): void {
    check((this.budget.bytes -= bytes) >= 0, 'its parts refer to each other without end')
  }

  private locate(field: number): number | undefined {
    const directory = this.start - this.view.getInt32(this.start, true)
    const entry = 4 + 2 * field
    const offset = entry < this.view.getUint16(directory, true) ? this.view.getUint16(directory + entry, true) : 0
    return offset === 0 ? undefined : this.start + offset
  }

  private tableAt(at: number): FlatTable {
    return new FlatTable(this.bytes, this.view, at + this.view.getUint32(at, true), this.budget)
  }

  private vector(field: number, itemBytes: number): { start: number; length: number } {
    const at = this.locate(field)
    if (at === undefined) return { start: 0, length: 0 }
    const start = at + this.view.getUint32(at, true) + 4
    const length = this.view.getUint32(start - 4, true)
    check(start + length * itemBytes <= this.bytes.length, 'a list runs past its end')
    this.spend(length * itemBytes)
    return { start, length }
  }
}
