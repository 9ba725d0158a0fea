import { isDType, type DType } from '../../../tensor/dtype.js'
import { LIMITS } from '../../../storage/limits.js'
import { uniqueNames } from '../../table/plan.js'
import { numericList, type ColumnType } from '../column-type.js'
import { check, tooLarge, unsupported } from '../faults.js'
import type { FlatTable } from './flatbuffer.js'

/** How a field's buffers are laid out. */
export type Layout =
  | { form: 'null' | 'bits' | 'fixed' | 'view' | 'struct' | 'runs' }
  | { form: 'binary' | 'list' | 'listView'; offsetBytes: 4 | 8 }
  | { form: 'fixedList'; size: number }
  | { form: 'union'; dense: boolean; typeIds: number[] }

export interface ArrowField {
  name: string
  type: ColumnType
  layout: Layout
  children: ArrowField[]
  /** Where set, a batch holds only indices, and the rest describes the dictionary. */
  dictionary?: { id: number; indices: DType }
  /** From the fixed-shape tensor extension. */
  shape?: number[]
}

export interface ArrowSchema {
  fields: ArrowField[]
  huggingFace?: string
}

/** The members of the Type union in Arrow's Schema.fbs, in order. */
const TYPE_NAMES =
  'NONE Null Int FloatingPoint Binary Utf8 Bool Decimal Date Time Timestamp Interval List Struct Union FixedSizeBinary FixedSizeList Map Duration LargeBinary LargeUtf8 LargeList RunEndEncoded BinaryView Utf8View ListView LargeListView'.split(
    ' ',
  )
const FIXED: Layout = { form: 'fixed' }
const MAX_SCALE = 1000

function metadataOf(table: FlatTable, field: number): Map<string, string> {
  return new Map(table.tables(field).map((pair) => [pair.text(0), pair.text(1)]))
}

function integerType(table: FlatTable): DType {
  const dtype = `${table.integer(1, 1) ? '' : 'u'}int${table.integer(0, 4)}`
  return isDType(dtype) ? dtype : unsupported(`a column is of type ${dtype}`)
}

function choose<T>(choices: T[], at: number): T {
  check(at in choices, 'a type has an unknown unit')
  return choices[at]
}

export function decimalType(scale: number, width: number | undefined, bigEndian: boolean): ColumnType {
  check(Math.abs(scale) <= MAX_SCALE, `a decimal has a scale of ${scale}`)
  return { kind: 'decimal', scale, width, bigEndian }
}

function fixedType(name: string, table: FlatTable): ColumnType | undefined {
  const digits = (fallback: number): number => choose([0, 3, 6, 9], table.integer(0, 2, fallback))
  switch (name) {
    case 'Int':
      return { kind: 'number', dtype: integerType(table) }
    case 'FloatingPoint':
      return { kind: 'number', dtype: choose<DType>(['float16', 'float32', 'float64'], table.integer(0, 2)) }
    case 'Duration':
      return { kind: 'number', dtype: 'int64' }
    case 'Decimal':
      return decimalType(table.integer(1, 4), choose([4, 8, 16, 32], Math.log2(table.integer(2, 4, 128) / 32)), false)
    case 'Date':
      return { kind: 'date', width: choose([4, 8], table.integer(0, 2, 1)), digits: 3 }
    case 'Time':
      return { kind: 'time', width: digits(1) > 3 ? 8 : 4, digits: digits(1) }
    case 'Timestamp':
      return { kind: 'timestamp', width: 8, digits: digits(0), zoned: table.text(1) !== '' }
    case 'Interval':
      return { kind: 'interval', width: choose([4, 8, 16], table.integer(0, 2)) }
    case 'FixedSizeBinary':
      check(table.integer(0, 4) >= 0, 'a width is negative')
      return { kind: 'bytes', width: table.integer(0, 4) }
  }
  return undefined
}

function nestedType(name: string, table: FlatTable, children: ArrowField[]): [ColumnType, Layout] | undefined {
  const members = children.map(({ type }) => type)
  if (name === 'Struct') {
    const names = uniqueNames(
      children.map((child) => child.name),
      () => undefined,
    )
    return [{ kind: 'struct', members, names }, { form: 'struct' }]
  }
  if (name === 'Union') {
    const listed = table.integers(1, 4)
    const typeIds = listed.length > 0 ? listed : members.map((_, at) => at)
    check(typeIds.length === members.length && members.length <= 128, 'a union does not match its members')
    return [
      { kind: 'union', members },
      { form: 'union', dense: table.integer(0, 2) === 1, typeIds },
    ]
  }
  if (name === 'RunEndEncoded') {
    check(members.length === 2 && members[0].kind === 'number', 'runs lack their ends or values')
    return [members[1], { form: 'runs' }]
  }
  if (name !== 'Map' && !name.includes('List')) return undefined
  check(members.length === 1, 'a list lacks its item type')
  const [item] = members
  if (name === 'Map' && item.kind === 'struct') delete item.names
  if (name !== 'FixedSizeList') {
    return [
      { kind: 'list', item },
      { form: name.endsWith('View') ? 'listView' : 'list', offsetBytes: name.startsWith('Large') ? 8 : 4 },
    ]
  }
  const size = table.integer(0, 4)
  check(size >= 0, 'a list has a negative size')
  return [
    { kind: 'list', item, size },
    { form: 'fixedList', size },
  ]
}

function typeOf(id: number, table: FlatTable | undefined, children: ArrowField[]): [ColumnType, Layout] {
  const name = TYPE_NAMES[id] ?? unsupported(`a column is of Arrow type number ${id}`)
  check(table, 'a column has no type')
  const nested = nestedType(name, table, children)
  if (nested) return nested
  check(children.length === 0, `a column of type ${name} has children`)
  const fixed = fixedType(name, table)
  if (fixed) return [fixed, FIXED]
  if (name === 'Null') return [{ kind: 'null' }, { form: 'null' }]
  if (name === 'Bool') return [{ kind: 'number', dtype: 'bool' }, { form: 'bits' }]
  check(name !== 'NONE', 'a column has no type')
  const kind = name.includes('Utf8') ? 'text' : 'bytes'
  return [
    { kind },
    name.endsWith('View') ? { form: 'view' } : { form: 'binary', offsetBytes: name.startsWith('Large') ? 8 : 4 },
  ]
}

function tensorShape(type: ColumnType, metadata: string): number[] | undefined {
  const { shape, permutation } = JSON.parse(metadata) as { shape: number[]; permutation?: number[] | null }
  if (permutation?.some((axis, at) => axis !== at)) unsupported('a tensor column has permuted axes')
  const count = shape.reduce((product, size) => product * size, 1)
  const sound =
    shape.every((size) => Number.isInteger(size) && size >= 0) && type.kind === 'list' && type.size === count
  check(sound, 'a tensor column does not match its shape')
  return shape.length > 1 && numericList(type)?.sizes.length === 1 ? shape : undefined
}

function fieldOf(table: FlatTable, depth: number): ArrowField {
  if (depth > LIMITS.nesting) tooLarge(`a column is nested deeper than the limit of ${LIMITS.nesting} levels`)
  const children = table.tables(5).map((child) => fieldOf(child, depth + 1))
  const [type, layout] = typeOf(table.integer(2, 1), table.table(3), children)
  const field: ArrowField = { name: table.text(0), type, layout, children }
  const encoding = table.table(4)
  const indexType = encoding?.table(1)
  if (encoding) field.dictionary = { id: encoding.integer(0, 8), indices: indexType ? integerType(indexType) : 'int32' }
  const metadata = metadataOf(table, 6)
  const extension = metadata.get('ARROW:extension:name')
  if (extension === 'arrow.uuid' && type.kind === 'bytes' && type.width === 16) type.kind = 'uuid'
  if (extension === 'arrow.bool8' && type.kind === 'number' && type.dtype === 'int8') type.dtype = 'bool'
  if (extension === 'arrow.fixed_shape_tensor')
    field.shape = tensorShape(type, metadata.get('ARROW:extension:metadata') ?? '')
  return field
}

export function schemaOf(table: FlatTable): ArrowSchema {
  if (table.integer(0, 2) !== 0) unsupported('the data is big-endian')
  return {
    fields: table.tables(1).map((field) => fieldOf(field, 0)),
    huggingFace: metadataOf(table, 2).get('huggingface'),
  }
}
