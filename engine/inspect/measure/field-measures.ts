import type { Field } from '../../dataset/sample.js'
import { BatchscopeError } from '../../errors/errors.js'
import { suggest } from '../../errors/wording.js'
import type { Measure } from '../query/query-types.js'

export function fieldNamed(fields: readonly Field[], name: string): Field {
  const field = fields.find((candidate) => candidate.name === name)
  if (field) return field
  const names = fields.map((candidate) => candidate.name)
  throw new BatchscopeError('USAGE', `This split has no field "${name}".\n${suggest(name, names)}`, { field: name })
}

/** What can differ between a field's samples, and so is worth a histogram, a filter or a sort. */
export function measuresOf({ kind, shape, spells, objects }: Field): Measure[] {
  // All the fields of an image's objects have the same length.
  if (objects) return objects.holds === 'boxes' ? ['length'] : []
  if (kind === 'label' || kind === 'number' || spells === 'decimal') return ['value']
  if (spells) return []
  if (kind === 'audio') return ['seconds', 'length']
  if (kind === 'any') return ['value', 'length']
  if (kind === 'image') return shape.includes(null) ? ['width', 'height'] : []
  return kind !== 'tensor' || shape.includes(null) ? ['length'] : []
}

/** Whether the field's values are arrays of numbers, once decoded. */
export function hasElements({ kind }: Field): boolean {
  return kind === 'image' || kind === 'audio' || kind === 'tensor'
}
