import type { Value } from '../../dataset/sample.js'
import { Tensor } from '../../tensor/tensor.js'
import { Picture } from '../picture/picture.js'
import { opError, type Given, type Takes, type Working } from './op.js'

export function describeValue(value: Working): string {
  if (value === null) return 'missing'
  if (value instanceof Tensor || value instanceof Picture) return 'a tensor'
  if (value instanceof Uint8Array) return 'bytes'
  return typeof value === 'string' ? 'text' : Array.isArray(value) ? 'a list' : `a ${typeof value}`
}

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

function asText(value: Working): string {
  if (typeof value === 'string') return value
  throw opError(`it needs text, and the value is ${describeValue(value)}.\nSet "dataset.fill", or exclude the sample.`)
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
  text: asText,
  anything: ownCopy,
  nothing: (value) => value,
}
