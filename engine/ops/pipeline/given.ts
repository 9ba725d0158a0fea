import type { Value } from '../../dataset/sample.js'
import { Tensor } from '../../tensor/tensor.js'
import { Picture } from '../picture/picture.js'
import { describeValue } from './describe-value.js'
import { opError, type Given, type Takes, type Working } from './op.js'

function asTensor(value: Working): Tensor {
  if (value instanceof Tensor) return value
  if (value instanceof Picture) return value.toTensor()
  if (typeof value === 'number') return Tensor.from('float64', [value], [])
  if (typeof value === 'bigint') return Tensor.from('int64', [value], [])
  if (typeof value === 'boolean') return Tensor.from('bool', [value], [])
  const fix =
    value === null ? 'Set "dataset.fill" for this field, or exclude the sample.' : 'Apply it to a numeric field.'
  throw opError(`it needs numbers, and the value is ${describeValue(value)}.\n${fix}`)
}

export function asPicture(value: Working): Picture {
  return value instanceof Picture ? value : Picture.fromTensor(asTensor(value))
}

/** A value as the user's code gets it: its own to change, with bytes as Buffers, so that they come back as bytes. */
export function ownCopy(value: Working): Value {
  if (value instanceof Picture) return value.toTensor()
  if (value instanceof Tensor) return value.clone()
  if (value instanceof Uint8Array) return Buffer.from(value)
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map(ownCopy)
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, ownCopy(inner)]))
}

/** Puts a value in the form that an op takes. */
export const GIVE: { [Input in Takes]: (value: Working) => Given[Input] } = {
  image: asPicture,
  numbers: asTensor,
  words: (value) => (value instanceof Picture ? value.toTensor() : value),
  anything: ownCopy,
  nothing: (value) => value,
}
