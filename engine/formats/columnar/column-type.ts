import { itemSize, type DType } from '../../tensor/dtype.js'
import { check } from './faults.js'

/** What a column's values mean, for Parquet and Arrow alike. `width` is set where each takes that many bytes. */
export type ColumnType =
  | { kind: 'null' }
  | { kind: 'number'; dtype: DType }
  | { kind: 'text' | 'bytes' | 'uuid'; width?: number }
  | { kind: 'decimal'; scale: number; bigEndian: boolean; width?: number }
  | TimeType
  | { kind: 'interval'; width: number }
  | { kind: 'list'; item: ColumnType; size?: number }
  /** With no names it is a map's entry, and reads as `[key, value]`. */
  | { kind: 'struct'; members: ColumnType[]; names?: string[] }
  | { kind: 'union'; members: ColumnType[] }

/** Counts units of 10^-digits seconds, but for a 4-byte date, which counts days. Width 12 is Parquet's INT96. */
export interface TimeType {
  kind: 'date' | 'time' | 'timestamp'
  width: number
  digits: number
  zoned?: boolean
}

export interface NumericList {
  dtype: DType
  /** One for each level of lists, null where the type does not fix it. */
  sizes: (number | null)[]
}

const MAX_SCALE = 1000

export function decimalType(scale: number, width: number | undefined, bigEndian: boolean): ColumnType {
  check(Math.abs(scale) <= MAX_SCALE, `a decimal has a scale of ${scale}`)
  return { kind: 'decimal', scale, width, bigEndian }
}

export function widthOf(type: ColumnType): number | undefined {
  return type.kind === 'number' ? itemSize(type.dtype) : 'width' in type ? type.width : undefined
}

export function childTypes(type: ColumnType): ColumnType[] {
  return type.kind === 'list' ? [type.item] : 'members' in type ? type.members : []
}

export function numericList(type: ColumnType): NumericList | undefined {
  const sizes = []
  for (; type.kind === 'list'; type = type.item) sizes.push(type.size ?? null)
  return sizes.length > 0 && type.kind === 'number' ? { dtype: type.dtype, sizes } : undefined
}
