import type { Field } from '../../../engine/dataset/sample.js'
import type { Measure, PartMeasure } from '../../../engine/inspect/query/query-types.js'

export interface BrowseField extends Field {
  /** What it can be filtered and sorted by. */
  measures: Measure[]
}

/** The fields that can fill a tile, the most picture-like first. */
export function visualFields<Each extends Field>(fields: readonly Each[]): Each[] {
  return ['image', 'audio', 'tensor'].flatMap((kind) => fields.filter((field) => field.kind === kind && !field.objects))
}

export function prefersGrid(fields: readonly Field[]): boolean {
  return fields.some(({ kind, shape }) => kind === 'image' || (kind === 'tensor' && shape.length >= 2))
}

/** The field whose value goes under each tile. */
export function captionField(fields: readonly Field[]): Field | undefined {
  const ofKind = (wanted: Field['kind']): Field | undefined => fields.find(({ kind }) => kind === wanted)
  return ofKind('label') ?? ofKind('text') ?? ofKind('number')
}

export function holdsClasses({ kind, objects }: Field): boolean {
  return kind === 'label' || objects?.holds === 'labels'
}

export function isTextual({ kind }: Field): boolean {
  return kind === 'text' || kind === 'json' || kind === 'any'
}

/** Whether a key names a row of a file, and so says no more than the index does. */
export function isRowKey(key: string): boolean {
  return /#\d+$/.test(key)
}

export function measureName({ name: field, objects }: Field, measure: Measure | PartMeasure | undefined): string {
  if (measure === 'size') return 'object size'
  if (measure === 'length' && objects) return 'object count'
  if (measure === undefined || measure === 'value') return field
  return `${field} ${measure === 'elements' ? 'values' : measure === 'seconds' ? 'duration' : measure}`
}

export function measureUnit({ kind, objects }: Field, measure: Measure | PartMeasure): string {
  if (measure === 'width' || measure === 'height' || measure === 'size') return 'px'
  if (measure === 'seconds') return 's'
  if (measure !== 'length' || objects) return ''
  return kind === 'text' ? 'characters' : kind === 'bytes' ? 'bytes' : kind === 'audio' ? 'frames' : 'items'
}
