import { findColumn, type MeasureColumn } from './measure-column.js'

const BUDGET_BYTES = 256 * 2 ** 20

/** Measure columns that have been computed. Past a budget, the oldest are dropped. */
export class ColumnCache {
  private entries: { split: string; column: MeasureColumn }[] = []

  of(split: string): MeasureColumn[] {
    return this.entries.filter((entry) => entry.split === split).map(({ column }) => column)
  }

  add(split: string, columns: readonly MeasureColumn[]): void {
    const known = this.of(split)
    for (const column of columns) {
      if (!findColumn(known, column.field, column.measure)) this.entries.push({ split, column })
    }
    let bytes = this.entries.reduce((sum, { column }) => sum + column.values.byteLength, 0)
    while (bytes > BUDGET_BYTES) bytes -= this.entries.shift()!.column.values.byteLength
  }
}
