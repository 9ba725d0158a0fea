import type { DataType, Field, IntType, Schema } from '@uwdata/flechette'
import { Type } from '@uwdata/flechette/src/constants.js'
import { LIMITS } from '../../../storage/limits.js'
import type { DType } from '../../../tensor/dtype.js'
import { uniqueNames } from '../../table/plan.js'
import { decimalType, numericList, type ColumnType } from '../column-type.js'
import { check, tooLarge, unsupported } from '../faults.js'

/** How a field's buffers are laid out. */
export type Layout =
  | { form: 'null' | 'bits' | 'fixed' | 'view' | 'struct' | 'runs' }
  | { form: 'binary' | 'list' | 'listView'; offsetBytes: number }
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

const FIXED: Layout = { form: 'fixed' }

function integerType({ signed, bitWidth }: IntType): DType {
  return `${signed ? '' : 'u'}int${bitWidth}`
}

function typeOf(type: DataType, children: ArrowField[]): [ColumnType, Layout] {
  const members = children.map((child) => child.type)
  const [item] = members
  const offsetBytes = 'offsets' in type ? type.offsets.BYTES_PER_ELEMENT : 0
  check(!('stride' in type) || type.stride >= 0, 'a size is negative')
  switch (type.typeId) {
    case Type.Null:
      return [{ kind: 'null' }, { form: 'null' }]
    case Type.Bool:
      return [{ kind: 'number', dtype: 'bool' }, { form: 'bits' }]
    case Type.Int:
      return [{ kind: 'number', dtype: integerType(type) }, FIXED]
    case Type.Float:
      return [{ kind: 'number', dtype: (['float16', 'float32', 'float64'] as const)[type.precision] }, FIXED]
    case Type.Duration:
      return [{ kind: 'number', dtype: 'int64' }, FIXED]
    case Type.Decimal:
      return [decimalType(type.scale, type.bitWidth / 8, false), FIXED]
    case Type.Date:
      return [{ kind: 'date', width: type.values.BYTES_PER_ELEMENT, digits: 3 }, FIXED]
    case Type.Time:
      return [{ kind: 'time', width: type.bitWidth / 8, digits: 3 * type.unit }, FIXED]
    case Type.Timestamp:
      return [{ kind: 'timestamp', width: 8, digits: 3 * type.unit, zoned: Boolean(type.timezone) }, FIXED]
    case Type.Interval:
      return [{ kind: 'interval', width: 4 << type.unit }, FIXED]
    case Type.FixedSizeBinary:
      return [{ kind: 'bytes', width: type.stride }, FIXED]
    case Type.Utf8:
    case Type.LargeUtf8:
      return [{ kind: 'text' }, { form: 'binary', offsetBytes }]
    case Type.Binary:
    case Type.LargeBinary:
      return [{ kind: 'bytes' }, { form: 'binary', offsetBytes }]
    case Type.Utf8View:
    case Type.BinaryView:
      return [{ kind: type.typeId === Type.Utf8View ? 'text' : 'bytes' }, { form: 'view' }]
    case Type.Map:
      check(item.kind === 'struct', 'a map has no entries')
      return [
        { kind: 'list', item: { ...item, names: undefined } },
        { form: 'list', offsetBytes },
      ]
    case Type.List:
    case Type.LargeList:
      return [
        { kind: 'list', item },
        { form: 'list', offsetBytes },
      ]
    case Type.ListView:
    case Type.LargeListView:
      return [
        { kind: 'list', item },
        { form: 'listView', offsetBytes },
      ]
    case Type.FixedSizeList:
      return [
        { kind: 'list', item, size: type.stride },
        { form: 'fixedList', size: type.stride },
      ]
    case Type.Struct:
      return [{ kind: 'struct', members, names: uniqueNames(children.map(({ name }) => name)) }, { form: 'struct' }]
    case Type.RunEndEncoded:
      return [members[1], { form: 'runs' }]
    case Type.Union: {
      const typeIds = type.typeIds.length > 0 ? type.typeIds : [...members.keys()]
      check(typeIds.length === members.length && members.length <= 128, 'a union does not match its members')
      return [
        { kind: 'union', members },
        { form: 'union', dense: type.mode === 1, typeIds },
      ]
    }
    default:
      return unsupported(`a column is of Arrow type number ${type.typeId}`)
  }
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

function fieldOf({ name, type: stored, metadata }: Field, depth: number): ArrowField {
  if (depth > LIMITS.nesting) tooLarge(`a column is nested deeper than the limit of ${LIMITS.nesting} levels`)
  const plain = stored.typeId === Type.Dictionary ? stored.dictionary : stored
  const children = 'children' in plain ? plain.children.map((child) => fieldOf(child, depth + 1)) : []
  const [type, layout] = typeOf(plain, children)
  const field: ArrowField = { name: name ?? '', type, layout, children }
  if (stored.typeId === Type.Dictionary) field.dictionary = { id: stored.id, indices: integerType(stored.indices) }
  const extension = metadata?.get('ARROW:extension:name')
  if (extension === 'arrow.uuid' && type.kind === 'bytes' && type.width === 16) type.kind = 'uuid'
  if (extension === 'arrow.bool8' && type.kind === 'number' && type.dtype === 'int8') type.dtype = 'bool'
  if (extension === 'arrow.fixed_shape_tensor')
    field.shape = tensorShape(type, metadata.get('ARROW:extension:metadata') ?? '')
  return field
}

/** flechette's schema, in the types that Arrow shares with Parquet. */
export function schemaOf({ endianness, fields, metadata }: Schema): ArrowSchema {
  if (endianness !== 0) unsupported('the data is big-endian')
  return { fields: fields.map((field) => fieldOf(field, 0)), huggingFace: metadata?.get('huggingface') }
}
