import { bound } from '../codegen/python-code.js'
import { formatShape } from '../errors/wording.js'
import { itemSize } from '../tensor/dtype.js'
import { checkPadding, filledTensor } from '../tensor/padding.js'
import { elementCount } from '../tensor/shape.js'
import { defineOp, opError } from './pipeline/op.js'

function resized<Size>(shape: readonly (number | Size)[], axis: number, length: number): (number | Size)[] {
  if (axis >= -shape.length && axis < shape.length) return shape.with(axis, length)
  throw opError(`a value of shape ${formatShape(shape as (number | null)[])} has no axis ${axis}.\nChange "axis".`)
}

export const padOrTrim = defineOp({
  schema: ({ z }) =>
    z.strictObject({
      op: z.literal('padOrTrim'),
      length: z.int().min(1),
      axis: z.int().default(-1),
      value: z.number().default(0),
    }),
  takes: 'numbers',
  output: ({ axis, length }, field) => ({
    ...field,
    shape: field.opaque ? field.shape : resized(field.shape, axis, length),
    paddedAlong: [...(field.paddedAlong ?? []), axis],
  }),
  create:
    ({ axis, length, value: fill }, _, host) =>
    (tensor) => {
      const shape = resized<never>(tensor.shape, axis, length)
      host.checkSize(tensor.dtype, shape)
      const result = filledTensor(tensor, shape, fill)
      const [from, to] = [tensor, result].map((one) => elementCount(one.shape.slice(axis)) * itemSize(one.dtype))
      for (let line = 0; line * from < tensor.bytes.length; line++) {
        result.bytes.set(tensor.bytes.subarray(line * from, line * from + Math.min(from, to)), line * to)
      }
      return result
    },
  torch({ op, ...keywords }, field) {
    checkPadding(field, keywords.value)
    return { on: 'value', code: bound('ops.pad_or_trim', keywords) }
  },
  start: (field) => ({ length: field?.kind === 'audio' ? 16_000 : 128 }),
  place: 'last',
})
