import type { Value } from '../dataset/sample.js'
import type { DType } from '../tensor/dtype.js'
import { Tensor } from '../tensor/tensor.js'

/** A value as `hosting/values.py` packs it. It crosses threads as it is. */
export type PythonValue =
  | null
  | boolean
  | number
  | string
  | Uint8Array
  | PythonValue[]
  | { int: string }
  | { float: string }
  | { record: [string, PythonValue][] }
  | { tensor: Uint8Array; dtype: DType; shape: number[] }

/** Left, top, right and bottom, in pixels. */
export type Box = [number, number, number, number]

export interface PythonSample {
  value: PythonValue
  boxes: Box[]
}

/** Integers become bigints, as int64 is everywhere else. */
export function fromPython(value: PythonValue): Value {
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return value
  if (Array.isArray(value)) return value.map(fromPython)
  if ('int' in value) return BigInt(value.int)
  if ('float' in value) return Number(value.float)
  if ('record' in value) return Object.fromEntries(value.record.map(([name, inner]) => [name, fromPython(inner)]))
  return new Tensor(value.dtype, value.shape, value.tensor)
}

/** A tensor with no axes as the number that it holds. */
export function unwrapped(value: Value): Value {
  return value instanceof Tensor && value.shape.length === 0 ? value.toArray()[0] : value
}
