import type { Value } from '../dataset/sample.js'
import { BatchscopeError } from '../errors/errors.js'
import { integerRange, isBool, isFloat, type DType } from '../tensor/dtype.js'
import type { Scalar } from '../tensor/elements.js'

export function isScalar(value: unknown): value is Scalar {
  return typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean'
}

/** Whether a dtype holds the value without truncating or wrapping it. */
export function holds(dtype: DType, value: Value): value is Scalar {
  if (!isScalar(value)) return false
  if (isFloat(dtype)) return true
  if (isBool(dtype)) return value === true || value === false || value === 0 || value === 1
  if (typeof value === 'boolean' || (typeof value === 'number' && !Number.isInteger(value))) return false
  const [lowest, beyond] = integerRange(dtype)
  return value >= lowest && value < beyond
}

export function missingValue(field: string): BatchscopeError {
  return new BatchscopeError(
    'VALUE_MISSING',
    `its value is missing, and only a float can show that in a batch.\nSet "dataset.fill": { ${JSON.stringify(field)}: … }, ` +
      'give the column a float type in "dataset.types", or set "onError" to "skip".',
    { field },
  )
}
