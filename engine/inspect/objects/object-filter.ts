import type { Field } from '../../dataset/sample.js'
import { fieldNamed } from '../measure/field-measures.js'
import { inRange, type SampleTest } from '../query/filters.js'
import type { Filter } from '../query/query-types.js'
import { cornersIn, numbersIn, sizeOfBox } from './object-fields.js'

export function isObjectFilter(filter: Filter, fields: readonly Field[]): boolean {
  if (filter.kind === 'range') return filter.measure === 'size'
  return filter.kind === 'class' && fieldNamed(fields, filter.field).objects !== undefined
}

/** Passes a sample in which one object meets all the filters, so that a class and a size find the small ones of that class. */
export function objectTest(filters: Filter[], all: readonly Field[]): SampleTest {
  const fields = filters.map(({ field = '' }) => fieldNamed(all, field))
  const images = [...new Set(fields.map(({ objects }) => objects?.of))]
  const meets = (filter: Filter, value: unknown, field: Field): boolean[] =>
    filter.kind === 'range'
      ? cornersIn(value, field).map((box) => inRange(sizeOfBox(box), filter))
      : numbersIn(value).map((label) => filter.kind === 'class' && filter.labels.includes(label))
  return {
    fields,
    passes: (values) =>
      images.every((image) => {
        const met = filters.flatMap((filter, at) =>
          fields[at].objects?.of === image ? [meets(filter, values[at], fields[at])] : [],
        )
        return met[0].some((_first, row) => met.every((rows) => rows[row]))
      }),
  }
}
