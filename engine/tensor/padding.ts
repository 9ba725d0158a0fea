import { BatchscopeError } from '../errors/errors.js'
import { isBool, isDType, isFloat } from './dtype.js'
import type { Shape } from './shape.js'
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

/** Refuses a value that a field's dtype cannot hold, where that is known. torch would wrap it around. */
export function checkPadding({ dtype }: { dtype: unknown }, value: number): void {
  if (isDType(dtype)) elementBytes({ dtype }, value)
}

export function filledTensor(like: Like, shape: Shape, value: number): Tensor {
  const result = Tensor.zeros(like.dtype, shape, like.quantization)
  const element = elementBytes(like, value)
  if (element.some((byte) => byte !== 0)) Buffer.from(result.bytes.buffer).fill(element)
  return result
}
