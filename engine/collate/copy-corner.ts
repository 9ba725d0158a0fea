import { copyBytes } from '../runtime/memory.js'
import { itemSize } from '../tensor/dtype.js'
import { elementCount } from '../tensor/shape.js'
import type { Tensor } from '../tensor/tensor.js'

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
