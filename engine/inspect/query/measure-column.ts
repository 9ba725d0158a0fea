import { sharedArray } from '../../runtime/memory.js'
import type { Measure } from './query-types.js'

/** One measure of every sample in a split, in shared memory. */
export interface MeasureColumn {
  field: string
  measure: Measure
  /** NaN where a sample has no such number. */
  values: Float64Array
  /** What rounding took from each integer, present once one is past 2⁵³. It is at most 1,024 either way. */
  remainders?: Int16Array
}

export function emptyColumn(field: string, measure: Measure, length: number): MeasureColumn {
  return { field, measure, values: sharedArray(Float64Array, length).fill(NaN) }
}

export function setValue(column: MeasureColumn, index: number, value: number | bigint | undefined): void {
  const rounded = Number(value)
  column.values[index] = rounded
  if (typeof value !== 'bigint' || Number.isSafeInteger(rounded)) return
  column.remainders ??= sharedArray(Int16Array, column.values.length)
  column.remainders[index] = Number(value - BigInt(rounded))
}

export function exactValue({ values, remainders }: MeasureColumn, index: number): number | bigint {
  const value = values[index]
  if (!remainders || Number.isSafeInteger(value) || !Number.isInteger(value)) return value
  return BigInt(value) + BigInt(remainders[index])
}

/** Orders two samples by their values, neither of which is NaN. */
export function compareValues({ values, remainders }: MeasureColumn, a: number, b: number): number {
  if (values[a] !== values[b]) return values[a] < values[b] ? -1 : 1
  return remainders ? remainders[a] - remainders[b] : 0
}

export function findColumn(
  columns: readonly MeasureColumn[],
  field: string,
  measure: Measure,
): MeasureColumn | undefined {
  return columns.find((column) => column.field === field && column.measure === measure)
}
