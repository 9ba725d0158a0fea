import type { ColumnTypeName } from '../../dataset/table-options.js'
import type { Field, RawValue, Value } from '../../dataset/sample.js'
import { BatchscopeError } from '../../errors/errors.js'
import { isBigInt, isDType, isFloat, itemSize, type DType } from '../../tensor/dtype.js'
import type { Scalar } from '../../tensor/elements.js'
import { Tensor } from '../../tensor/tensor.js'
import { labelField, mediaField } from '../fields.js'
import { parseJson } from './json.js'
import { scalarField } from './layout.js'
import { utf8Text } from './utf8.js'

const TRUTHS = new Map([
  ...['true', 't', 'yes', 'y', '1'].map((word) => [word, true] as const),
  ...['false', 'f', 'no', 'n', '0'].map((word) => [word, false] as const),
])
const FLOAT = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i
const WHOLE = /^([-+]?\d{1,40})(\.0*)?$/

export function isScalar(value: RawValue): value is Scalar {
  return typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean'
}

/** A value as an error message shows it. */
export function quoteValue(value: RawValue): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value)
  return isScalar(value) ? String(value) : 'a nested value'
}

function refuse(value: RawValue, type: string): never {
  throw new BatchscopeError('DTYPE_MISMATCH', `${quoteValue(value)} cannot be read as ${type}`)
}

/** The number that plain text spells, such as `-1.5e3` or `inf`. */
export function parseFloatText(text: string): number | undefined {
  if (FLOAT.test(text)) return Number(text)
  if (/^[-+]?inf(inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity
  return /^[-+]?nan$/i.test(text) ? NaN : undefined
}

/** Floats round. Any other loss is an error. */
export function castScalar(value: RawValue, dtype: DType): Scalar {
  if (typeof value !== 'string' && !isScalar(value)) refuse(value, dtype)
  const text = typeof value === 'string' ? value.trim() : undefined
  if (dtype === 'bool') return TRUTHS.get((text ?? String(value)).toLowerCase()) ?? refuse(value, dtype)
  const number = text === undefined ? Number(value) : (parseFloatText(text) ?? refuse(value, dtype))
  if (isFloat(dtype)) return dtype === 'float32' ? Math.fround(number) : number
  const digits = typeof value === 'bigint' ? value : text && WHOLE.exec(text)?.[1]
  const whole = BigInt(digits ?? (Number.isSafeInteger(number) ? number : refuse(value, dtype)))
  const bits = 8 * itemSize(dtype)
  if (whole !== (dtype.startsWith('u') ? BigInt.asUintN(bits, whole) : BigInt.asIntN(bits, whole))) refuse(value, dtype)
  return isBigInt(dtype) ? whole : Number(whole)
}

function castTensor(tensor: Tensor, dtype: DType): Tensor {
  if (isFloat(dtype)) return tensor.cast(dtype)
  const values = tensor.toArray().map((element) => castScalar(element, dtype))
  return Tensor.from(dtype, values, tensor.shape)
}

export function castText(value: RawValue): string {
  if (value instanceof Uint8Array) return utf8Text(value)
  return typeof value === 'string' || isScalar(value) ? String(value) : refuse(value, 'text')
}

/** Errors are coded, and their message is a clause for the caller to place. */
export function castValue(value: RawValue, type: ColumnTypeName): Value {
  if (isDType(type)) return value instanceof Tensor ? castTensor(value, type) : castScalar(value, type)
  if (type !== 'json') return castText(value)
  return isScalar(value) ? value : parseJson(castText(value))
}

/** The field that `stored` becomes as `type`, or undefined when no value of it could. */
export function castField(stored: Field, type: ColumnTypeName): Field | undefined {
  const { name, kind } = stored
  if (kind === 'tensor') return isDType(type) ? { ...stored, dtype: type } : undefined
  if (type === 'image' || type === 'audio') return kind === 'number' ? undefined : mediaField(name, type, stored)
  if (type === 'label') return labelField(name)
  return scalarField(name, type === 'text' ? 'string' : type)
}
