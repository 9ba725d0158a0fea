import type { Field } from '../../../../engine/dataset/sample.js'
import type { Filter, RangeFilter } from '../../../../engine/inspect/query/query-types.js'
import { parseNumber } from '../../ui/index.js'

const DATE = /^[+-]?\d{4,}(-\d\d(-\d\d([T ]\d\d(:\d\d(:\d\d(\.\d+)?)?)?Z?)?)?)?$/

/** Undefined when empty, and NaN when it is no number. Long integers stay exact. */
function parseBound(text: string): number | bigint | undefined {
  if (text === '') return undefined
  const value = parseNumber(text) ?? NaN
  const digits = text.replaceAll(',', '')
  return /^-?\d+$/.test(digits) && Math.abs(value) > Number.MAX_SAFE_INTEGER ? BigInt(digits) : value
}

/** The filter for what was typed as the ends of a range, or what is wrong with that. Neither while both are empty. */
export function rangeFilter(
  { name: field, spells }: Field,
  measure: RangeFilter['measure'] | 'between',
  typed: [from: string, to: string],
): { filter?: Filter; problem?: string } {
  const ends = typed.map((text) => text.trim())
  if (ends.every((text) => text === '')) return {}
  if (measure === 'between' && spells !== 'decimal') {
    if (spells && ends.some((text) => text !== '' && !DATE.test(text))) {
      return { problem: 'Give dates, such as 2024-03-01 or 2024-03-01 14:30.' }
    }
    const [from, to] = ends.map((text) => text || undefined)
    return { filter: { kind: 'between', field, from, to } }
  }
  const [min, max] = ends.map(parseBound)
  if ([min, max].includes(NaN)) return { problem: 'Give numbers, such as 12 or 0.5.' }
  if ((min ?? -Infinity) > (max ?? Infinity)) return { problem: 'The first number is above the second.' }
  if (measure !== 'between') return { filter: { kind: 'range', field, measure, min, max } }
  // A decimal may have more digits than a number holds.
  const [from, to] = ends.map((text, at) => (/^-?\d+\.\d+$/.test(text) ? text : [min, max][at]?.toString()))
  return { filter: { kind: 'between', field, from, to } }
}
