import type { Field } from '../../../engine/dataset/sample.js'
import { useDataset } from '../store/index.js'

/** The fields that batches hold. */
export function useLoadedFields(): Field[] {
  const { config, fields } = useDataset()
  return fields.filter(({ name, onRequest }) => config.dataset.fields?.includes(name) ?? !onRequest)
}
