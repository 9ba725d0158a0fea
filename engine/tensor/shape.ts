import { BatchscopeError } from '../errors/errors.js'
import { isDType, itemSize, type DType } from './dtype.js'

export type Shape = readonly number[]

export function elementCount(shape: Shape): number {
  let count = 1
  for (const size of shape) {
    if (!Number.isSafeInteger(size) || size < 0) {
      throw new BatchscopeError(
        'SHAPE_INVALID',
        `Shape [${shape.join(', ')}] is invalid: sizes are whole numbers from 0.`,
      )
    }
    count *= size
  }
  return checked(shape.includes(0) ? 0 : count, shape, 'elements')
}

export function byteCount(dtype: DType, shape: Shape): number {
  return checked(elementCount(shape) * itemSize(dtype), shape, `bytes of ${dtype}`)
}

/** The least that a value can take, where its dtype or some of its sizes are not known yet. */
export function leastBytes(dtype: unknown, shape: readonly (number | null)[]): number {
  return shape.reduce((total: number, size) => total * (size ?? 1), isDType(dtype) ? itemSize(dtype) : 1)
}

export function sameShape(a: readonly (number | null)[], b: readonly (number | null)[]): boolean {
  return a.length === b.length && a.every((size, axis) => size === b[axis])
}

export function isFixedShape(shape: readonly (number | null)[]): shape is Shape {
  return !shape.includes(null)
}

function checked(count: number, shape: Shape, unit: string): number {
  if (Number.isSafeInteger(count)) return count
  throw new BatchscopeError('SHAPE_INVALID', `Shape [${shape.join(', ')}] overflows: it has more than 2^53 ${unit}.`)
}
