import type { DecodeConfig } from '../../dataset/options.js'
import { Encoded, type Field, type RawValue } from '../../dataset/sample.js'
import { BatchscopeError, rethrowUnlessSampleFault } from '../../errors/errors.js'
import { decodePicture } from '../../media/decode.js'
import { Tensor } from '../../tensor/tensor.js'
import { fieldNamed } from '../measure/field-measures.js'
import type { Filter, RangeFilter, TextFilter } from './query-types.js'
import { numbersOf } from '../../tensor/numbers.js'
import { betweenTest } from './text-order.js'
import { isMissing, valueText } from '../preview/value-text.js'

/** A filter that has to read the samples. */
export interface SampleTest {
  fields: Field[]
  decodesClips?: boolean
  passes(values: (RawValue | BatchscopeError)[], key: () => string): boolean
}

/** False for NaN. Comparing a bigint with a number is exact. */
export function inRange(value: number | bigint, { min = -Infinity, max, open }: RangeFilter): boolean {
  return value >= min && (max === undefined || (open ? value < max : value <= max))
}

const SEARCHED: Field['kind'][] = ['text', 'label', 'number', 'json', 'any']

/** Looks at the text inside a nested value as it is, and not as JSON escapes it. */
function someTextIn(value: RawValue, matches: (text: string) => boolean): boolean {
  if (typeof value === 'string') return matches(value)
  const isOpaque = value instanceof Tensor || value instanceof Uint8Array || value instanceof Encoded
  if (typeof value !== 'object' || value === null || isOpaque) return false
  return Object.values(value).some((inner) => someTextIn(inner, matches))
}

function textTest(all: readonly Field[], { field, text, exact }: TextFilter): SampleTest {
  const fields = field === undefined ? all.filter(({ kind }) => SEARCHED.includes(kind)) : [fieldNamed(all, field)]
  const lowerCase = text.toLowerCase()
  const matches = (candidate: string): boolean =>
    exact ? candidate === text : candidate.toLowerCase().includes(lowerCase)
  const number = /\d/.test(text) ? Number(text) : NaN
  const valueMatches = (value: RawValue, own: Field): boolean => {
    const written = valueText(value, own)
    if (own.kind === 'number') return matches(written) || (typeof value === 'number' && Number(written) === number)
    return matches(written) || (!exact && typeof value === 'object' && someTextIn(value, matches))
  }
  // Every row of a table has the file's name in its key, which would match them all.
  const pathMatches = (key: string): boolean => !/#\d+$/.test(key) && matches(key)
  return {
    fields,
    passes: (values, key) =>
      values.some(
        (value, at) => value !== null && !(value instanceof BatchscopeError) && valueMatches(value, fields[at]),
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
    const decoded = decodePicture(value, field, decode)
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
  if (filter.kind === 'between') {
    const isBetween = betweenTest(read[0], filter.from, filter.to)
    return { fields: read, passes: ([value]) => typeof value === 'string' && isBetween(value) }
  }
  if (filter.kind === 'class' || filter.measure !== 'elements') return undefined
  return { fields: read, decodesClips: true, passes: ([value]) => hasElementIn(value, read[0], filter, decode) }
}
