import { formatShape } from '../errors/wording.js'
import { copyCorner, filledTensor } from '../tensor/padding.js'
import { asTensor, opError, type Op } from './pipeline/op.js'

function resized<Size>(shape: readonly (number | Size)[], axis: number, length: number): (number | Size)[] {
  if (axis >= -shape.length && axis < shape.length) return shape.with(axis, length)
  throw opError(`a value of shape ${formatShape(shape as (number | null)[])} has no axis ${axis}.\nChange "axis".`)
}

export const padOrTrim: Op<'padOrTrim'> = {
  takes: 'numbers',
  output: ({ axis, length }, field) => (field.opaque ? field : { ...field, shape: resized(field.shape, axis, length) }),
  create:
    ({ axis, length, value: fill }) =>
    (value) => {
      const tensor = asTensor(value)
      const result = filledTensor(tensor, resized<never>(tensor.shape, axis, length), fill)
      copyCorner(tensor, result)
      return result
    },
}
