import type { Filter, RangeFilter } from '../../../../engine/inspect/query/query-types.js'
import { listOf } from '../../../../engine/errors/wording.js'
import type { Field } from '../../../../engine/dataset/sample.js'
import { measureName, measureUnit } from '../fields.js'
import { formatNumber } from '../format-number.js'

/** A form of a filter or a query that can be compared. JSON alone refuses bigints. */
export function fingerprint(value: unknown): string {
  return JSON.stringify(value, (_key, inner: unknown) => (typeof inner === 'bigint' ? `${inner}n` : inner))
}

export function hasFilter(filters: readonly Filter[], filter: Filter): boolean {
  const wanted = fingerprint(filter)
  return filters.some((other) => fingerprint(other) === wanted)
}

/** Whether both would make no sense together, like two bars of one histogram. */
function rivals(a: Filter, b: Filter): boolean {
  if (a.field !== b.field) return false
  if (a.kind === 'missing' || b.kind === 'missing') return true
  if (a.kind === 'range' && b.kind === 'range') return a.measure === b.measure
  if (a.kind === 'text' && b.kind === 'text') return Boolean(a.exact || b.exact) || a.text === b.text
  return a.kind === b.kind
}

export function withFilter(filters: readonly Filter[], filter: Filter): Filter[] {
  return [...filters.filter((other) => !rivals(other, filter)), filter]
}

/** Adds a filter in place of its rivals, or removes it if it is there. */
export function toggleFilter(filters: readonly Filter[], filter: Filter): Filter[] {
  const added = withFilter(filters, filter)
  return hasFilter(filters, filter) ? added.slice(0, -1) : added
}

export function describeRange({ min, max, open }: Pick<RangeFilter, 'min' | 'max' | 'open'>): string {
  const [low, high] = [min, max].map((bound) => (bound === undefined ? undefined : formatNumber(bound, 15)))
  if (high === undefined) return `≥ ${low ?? '−∞'}`
  if (low === undefined) return `${open ? '<' : '≤'} ${high}`
  return low === high ? `= ${low}` : `${low} to ${open ? '< ' : ''}${high}`
}

/** A filter in words: what it looks at, and what it asks of that. */
export function describeFilter(filter: Filter, field: Field): [subject: string, condition: string] {
  switch (filter.kind) {
    case 'class':
      return [
        field.name,
        `${field.objects ? 'has' : 'is'} ${listOf(
          filter.labels.map((label) => field.classes?.[label] ?? String(label)),
          3,
        )}`,
      ]
    case 'missing':
      return [field.name, 'is missing']
    case 'text':
      return [field.name, `${filter.exact ? 'is' : 'contains'} “${filter.text}”`]
    case 'between': {
      const { from, to } = filter
      return [field.name, from === undefined ? `≤ ${to}` : to === undefined ? `≥ ${from}` : `${from} to ${to}`]
    }
    case 'range':
      return [
        measureName(field, filter.measure),
        `${describeRange(filter)} ${measureUnit(field, filter.measure)}`.trim(),
      ]
  }
}
