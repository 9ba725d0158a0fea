import { noteFloat } from '../../dataset/as-written.js'
import type { SampleReader } from '../../dataset/description.js'
import type { RawValue, Value } from '../../dataset/sample.js'
import { isBigInt, type DType } from '../../tensor/dtype.js'
import type { Scalar } from '../../tensor/elements.js'
import { Tensor } from '../../tensor/tensor.js'
import { JsonParser } from '../table/json.js'
import type { StoredColumn, StoredRows, TableLayout } from '../table/layout.js'
import { shapeOfList } from '../table/list-shape.js'
import { tableReader } from '../table/table-reader.js'
import { textRows, type TextState } from './records.js'

type JsonlState = TextState & { table: TableLayout }

function storedValue({ field: { kind, dtype, shape }, missing }: StoredColumn, value: Value): RawValue {
  if (value === null || (typeof value === 'string' && missing?.includes(value))) return null
  if (kind === 'number') {
    return dtype === 'bool' ? value : isBigInt(dtype as DType) ? BigInt(value as number) : Number(value)
  }
  if (kind !== 'tensor') return value
  const elements: Scalar[] = []
  const { sizes } = shapeOfList(value as Value[], (element) => elements.push(element as Scalar))!
  // An empty list says nothing of the axes below it.
  const full = shape.map((size, axis) => sizes[axis] ?? size ?? 0)
  return Tensor.from(dtype as DType, elements, full)
}

export function openRows(state: JsonlState): StoredRows {
  const { columns } = state.table
  const positions = new Map(columns.map(({ field }, at) => [field.name, at]))
  const parser = new JsonParser()
  const found = new Array<Value>(columns.length)
  const areWholeFloats = new Array<boolean>(columns.length)
  const jsonKeys = new Set(columns.flatMap(({ field }) => (field.kind === 'json' ? field.name : [])))
  const staysJson = (key: string): boolean => jsonKeys.has(key)
  const keep = (key: string, value: Value): void => {
    const column = positions.get(key)!
    found[column] = value
    areWholeFloats[column] = parser.isWholeFloat(value) && staysJson(key)
  }
  return textRows(state, (bytes, start, end, _file, wanted) => {
    for (const column of wanted) found[column] = null
    areWholeFloats.fill(false)
    parser.members(bytes.toString('utf8', start, end), keep, staysJson)
    const values = wanted.map((column) => storedValue(columns[column], found[column]))
    for (const column of wanted) if (areWholeFloats[column]) noteFloat(values, columns[column].field.name)
    return values
  })
}

export function createReader(state: JsonlState): SampleReader {
  return tableReader(state.table, openRows(state))
}
