import { BatchscopeError } from '../errors/errors.js'
import { copyBytes } from '../runtime/memory.js'
import { isBool, isFloat, itemSize } from './dtype.js'
import { elementCount, type Shape } from './shape.js'
import { Tensor } from './tensor.js'

type Like = Pick<Tensor, 'dtype' | 'quantization'>

/** The bytes of one element that means `value`. */
export function elementBytes({ dtype, quantization }: Like, value: number): Uint8Array {
  const element = Tensor.from('float64', [value]).cast(dtype, quantization)
  if (isFloat(dtype) || isBool(dtype) || quantization || Number(element.toArray()[0]) === value) return element.bytes
  throw new BatchscopeError(
    'DTYPE_MISMATCH',
    `Cannot pad ${dtype} values with ${value}.\nChoose a value that ${dtype} can hold, or cast the field first.`,
  )
}

export function filledTensor(like: Like, shape: Shape, value: number): Tensor {
  const result = Tensor.zeros(like.dtype, shape, like.quantization)
  const element = elementBytes(like, value)
  if (element.some((byte) => byte !== 0)) Buffer.from(result.bytes.buffer).fill(element)
  return result
}

/** Copies the part that two tensors of one dtype and rank share when their first elements are aligned. */
export function copyCorner(source: Tensor, target: Tensor): void {
  const item = itemSize(source.dtype)
  const strides = ({ shape }: Tensor): number[] => shape.map((_, axis) => elementCount(shape.slice(axis + 1)) * item)
  const from = strides(source)
  const to = strides(target)
  const copy = (axis: number, sourceAt: number, targetAt: number): void => {
    const count = Math.min(source.shape[axis], target.shape[axis])
    const sameBelow = source.shape.every((size, inner) => inner <= axis || size === target.shape[inner])
    if (sameBelow) copyBytes(target.bytes, targetAt, source.bytes.subarray(sourceAt, sourceAt + count * from[axis]))
    else for (let at = 0; at < count; at++) copy(axis + 1, sourceAt + at * from[axis], targetAt + at * to[axis])
  }
  if (source.shape.length === 0) target.bytes.set(source.bytes)
  else copy(0, 0, 0)
}
