import { holds, missingValue } from '../../collate/scalar.js'
import type { Value } from '../../dataset/sample.js'
import { BatchscopeError } from '../../errors/errors.js'
import { formatShape } from '../../errors/wording.js'
import { isFloat } from '../../tensor/dtype.js'
import { elementWriter } from '../../tensor/elements.js'
import { sameShape } from '../../tensor/shape.js'
import { Tensor } from '../../tensor/tensor.js'
import { describeValue } from '../../ops/pipeline/describe-value.js'
import type { Route } from '../plan/layout.js'

/** Makes the function that checks a value against its field's dtype and shape, and gives its bytes until the next call. */
export function rowEncoder(
  field: string,
  { dtype, shape }: Extract<Route, { kind: 'rows' }>,
): (value: Value) => Uint8Array {
  const scalar = Tensor.zeros(dtype, [])
  const write = elementWriter(dtype, scalar.data)
  return (value) => {
    if (value instanceof Tensor && value.dtype === dtype && sameShape(value.shape, shape)) return value.bytes
    if (value === null && (shape.length > 0 || !isFloat(dtype))) throw missingValue(field)
    const stored = value ?? NaN
    if (shape.length === 0 && holds(dtype, stored)) {
      write(0, stored)
      return scalar.bytes
    }
    const found =
      value instanceof Tensor
        ? `${value.dtype} ${formatShape(value.shape)}`
        : typeof value === 'object'
          ? describeValue(value)
          : String(value)
    throw new BatchscopeError(
      'COLLATE_FAILED',
      `it is ${found}, and the field is declared as ${dtype} ${formatShape(shape)}.\nFix the sample, or the dataset's fields.`,
    )
  }
}
