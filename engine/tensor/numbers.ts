import { isBigInt, type DType } from './dtype.js'
import type { Tensor } from './tensor.js'

const STORED_INDIRECTLY: DType[] = ['float16', 'bfloat16', 'qint8', 'bool', 'bool32']

/** The numbers that a tensor stands for, without a copy where it stores them as they are. */
export function numbersOf(tensor: Tensor): ArrayLike<number> {
  if (isBigInt(tensor.dtype) || STORED_INDIRECTLY.includes(tensor.dtype)) return tensor.cast('float64').data
  return tensor.data as ArrayLike<number>
}

/** The extremes of the finite values, if there are any. */
export function finiteRange(values: ArrayLike<number>): [number, number] | undefined {
  let [low, high] = [Infinity, -Infinity]
  for (let at = 0; at < values.length; at++) {
    const value = values[at]
    if (!Number.isFinite(value)) continue
    if (value < low) low = value
    if (value > high) high = value
  }
  return low <= high ? [low, high] : undefined
}
