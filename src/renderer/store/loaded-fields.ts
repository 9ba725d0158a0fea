import type { Field } from '../../../engine/dataset/sample.js'
import { useDataset } from './dataset.js'

/** The fields that batches hold, where `chosen` is `dataset.fields`. */
export function loadedFields(fields: Field[], chosen?: string[]): Field[] {
  const names = chosen && new Set(chosen)
  return fields.filter(({ name, onRequest }) => names?.has(name) ?? !onRequest)
}

export function useLoadedFields(): Field[] {
  const { config, fields } = useDataset()
  return loadedFields(fields, config.dataset.fields)
}
