import { BatchscopeError } from '../errors/errors.js'
import { isBigInt, isBool, isFloat, type DType, type TypedArray } from './dtype.js'
import { fromBfloat16, fromFloat16, toBfloat16, toFloat16 } from './half.js'

export type Scalar = number | bigint | boolean

/** Turns what a dtype stores into the value that it means. */
export function elementReader(dtype: DType, data: TypedArray): (position: number) => Scalar {
  if (isBool(dtype)) return (position) => data[position] !== 0
  if (dtype === 'float16') return (position) => fromFloat16(data[position] as number)
  if (dtype === 'bfloat16') return (position) => fromBfloat16(data[position] as number)
  return (position) => data[position]
}

/** Stores values as NumPy's `astype` does: floats are truncated and integers wrap. NaN has no integer form. */
export function elementWriter(dtype: DType, data: TypedArray): (position: number, value: Scalar) => void {
  const convert = converter(dtype)
  if (isBigInt(dtype)) {
    // Making a bigint of each number is slow once this code has seen several dtypes.
    const words = new Uint32Array(data.buffer, data.byteOffset, 2 * data.length)
    return (position, value) => {
      if (typeof value === 'number' && Number.isSafeInteger(value)) {
        words[2 * position] = value
        words[2 * position + 1] = Math.floor(value / 2 ** 32)
      } else data[position] = convert(value)
    }
  }
  return (position, value) => {
    data[position] = convert(value)
  }
}

function converter(dtype: DType): (value: Scalar) => number | bigint {
  if (isBool(dtype)) return (value) => (Number(value) === 0 ? 0 : 1)
  if (dtype === 'float16') return (value) => toFloat16(Number(value))
  if (dtype === 'bfloat16') return (value) => toBfloat16(Number(value))
  if (isFloat(dtype)) return Number
  const whole = (value: number): number => {
    if (Number.isFinite(value)) return Math.trunc(value)
    throw new BatchscopeError(
      'DTYPE_MISMATCH',
      `Cannot store ${value} as ${dtype}.\nUse a float dtype, or replace the value.`,
    )
  }
  if (isBigInt(dtype)) return (value) => (typeof value === 'bigint' ? value : BigInt(whole(Number(value))))
  return (value) => (typeof value === 'bigint' ? Number(BigInt.asIntN(32, value)) : whole(Number(value)))
}
