import type { Field } from '../../../engine/dataset/sample.js'
import type { DrawnObject } from '../../../engine/inspect/objects/overlay-types.js'
import type { Filter } from '../../../engine/inspect/query/query-types.js'

function meets({ label, box }: DrawnObject, filter: Filter): boolean {
  if (filter.kind === 'class') return label === undefined || filter.labels.includes(label)
  if (filter.kind !== 'range' || filter.measure !== 'size' || !box) return true
  const size = Math.sqrt(Math.max(0, box[2] - box[0]) * Math.max(0, box[3] - box[1]))
  const { min = 0, max = Infinity, open } = filter
  return size >= min && (open ? size < max : size <= max)
}

/** Picks out the objects for whose sake a sample passed the filters. */
export function focusOf(filters: readonly Filter[], fields: readonly Field[]): (object: DrawnObject) => boolean {
  const own = filters.filter((filter) => fields.some(({ name, objects }) => objects && name === filter.field))
  return (object) => own.every((filter) => meets(object, filter))
}
