import type { Sort } from '../../../../engine/inspect/query/query-types.js'
import type { BrowseField } from '../fields.js'

/** The ways to sort by a field, the most natural first. */
export function sortsOf(field: BrowseField): Omit<Sort, 'descending'>[] {
  if (field.spells) return [{ field: field.name }]
  const byMeasure = field.measures.map((measure) => ({ field: field.name, measure }))
  return field.kind === 'text' || field.kind === 'json' ? [{ field: field.name }, ...byMeasure] : byMeasure
}

/** What a click on a column's header does: ascending, descending, and then back to index order. */
export function nextSort(field: BrowseField, current?: Sort): Sort | undefined {
  if (!current) return { ...sortsOf(field)[0], descending: false }
  return current.descending ? undefined : { ...current, descending: true }
}
