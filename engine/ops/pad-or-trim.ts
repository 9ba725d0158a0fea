import { bound } from '../codegen/python-code.js'
import { formatShape } from '../errors/wording.js'
import { itemSize } from '../tensor/dtype.js'
import { checkPadding, filledTensor } from '../tensor/padding.js'
import { elementCount } from '../tensor/shape.js'
import type { Tensor } from '../tensor/tensor.js'
import { defineOp, opError, type Host, type OutputField } from './pipeline/op.js'

function resized<Size>(shape: readonly (number | Size)[], axis: number, length: number): (number | Size)[] {
  if (axis >= -shape.length && axis < shape.length) return shape.with(axis, length)
  throw opError(`a value of shape ${formatShape(shape as (number | null)[])} has no axis ${axis}.\nChange "axis".`)
}

export function paddedField(field: OutputField, axis: number, length: number): OutputField {
  return {
    ...field,
    shape: field.opaque ? field.shape : resized(field.shape, axis, length),
    paddedAlong: [...(field.paddedAlong ?? []), axis],
  }
}

/** `length` entries of an axis, from `start`. Those past its end are `value`. */
export function cutAlong(
  tensor: Tensor,
  { axis, start = 0, length, value }: { axis: number; start?: number; length: number; value: number },
  host: Host,
): Tensor {
  const shape = resized<never>(tensor.shape, axis, length)
  host.checkSize(tensor.dtype, shape)
  const result = filledTensor(tensor, shape, value)
  const [from, to] = [tensor, result].map((one) => elementCount(one.shape.slice(axis)) * itemSize(one.dtype))
  const skipped = (start * to) / length
  for (let line = 0; line * from < tensor.bytes.length; line++) {
    result.bytes.set(
      tensor.bytes.subarray(line * from + skipped, line * from + Math.min(from, skipped + to)),
      line * to,
    )
  }
  return result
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
  output: ({ axis, length }, field) => paddedField(field, axis, length),
  create: (config, _, host) => (tensor) => cutAlong(tensor, config, host),
  torch({ op, ...keywords }, field) {
    checkPadding(field, keywords.value)
    return { on: 'value', code: bound('ops.pad_or_trim', keywords) }
  },
  start: (field) => ({ length: field?.kind === 'audio' ? 16_000 : 128 }),
  place: 'last',
})
