import type { DecodeConfig } from '../../dataset/options.js'
import type { Field, RawValue } from '../../dataset/sample.js'
import { BatchscopeError, rethrowUnlessSampleFault } from '../../errors/errors.js'
import { decodeValue } from '../../media/decode.js'
import { Tensor } from '../../tensor/tensor.js'
import { fieldNamed } from '../measure/field-measures.js'
import type { Filter, RangeFilter, TextFilter } from './query-types.js'
import { numbersOf } from '../../tensor/numbers.js'
import { isMissing, valueText } from '../preview/value-text.js'

/** A filter that has to read the samples. */
export interface SampleTest {
  fields: Field[]
  passes(values: (RawValue | BatchscopeError)[], key: () => string): boolean
}

/** False for NaN. Comparing a bigint with a number is exact. */
export function inRange(value: number | bigint, { min = -Infinity, max, open }: RangeFilter): boolean {
  return value >= min && (max === undefined || (open ? value < max : value <= max))
}

function textTest(all: readonly Field[], { field, text, exact }: TextFilter): SampleTest {
  const fields =
    field === undefined ? all.filter(({ kind }) => ['text', 'label', 'json'].includes(kind)) : [fieldNamed(all, field)]
  const lowerCase = text.toLowerCase()
  const matches = (candidate: string): boolean =>
    exact ? candidate === text : candidate.toLowerCase().includes(lowerCase)
  // Every row of a table has the file's name in its key, which would match them all.
  const pathMatches = (key: string): boolean => !/#\d+$/.test(key) && matches(key)
  return {
    fields,
    passes: (values, key) =>
      values.some(
        (value, at) => value !== null && !(value instanceof BatchscopeError) && matches(valueText(value, fields[at])),
      ) ||
      (field === undefined && pathMatches(key())),
  }
}

function hasElementIn(
  value: RawValue | BatchscopeError,
  field: Field,
  filter: RangeFilter,
  decode: DecodeConfig,
): boolean {
  if (value instanceof BatchscopeError) return false
  try {
    const decoded = decodeValue(value, field, decode)
    const elements = decoded instanceof Tensor ? numbersOf(decoded) : []
    for (let at = 0; at < elements.length; at++) if (inRange(elements[at], filter)) return true
  } catch (error) {
    // A sample that does not decode has no elements to match.
    rethrowUnlessSampleFault(error)
  }
  return false
}

/** The test for a filter that no measure column can answer. */
export function sampleTest(filter: Filter, fields: readonly Field[], decode: DecodeConfig): SampleTest | undefined {
  if (filter.kind === 'text') return textTest(fields, filter)
  const read = [fieldNamed(fields, filter.field)]
  if (filter.kind === 'missing') return { fields: read, passes: ([value]) => isMissing(value) }
  if (filter.kind === 'class' || filter.measure !== 'elements') return undefined
  return { fields: read, passes: ([value]) => hasElementIn(value, read[0], filter, decode) }
}
