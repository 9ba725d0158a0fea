import { openReader, type DatasetDescription } from '../../dataset/description.js'
import { readFields } from '../../dataset/read-fields.js'
import { fieldNamed } from '../../inspect/measure/field-measures.js'
import { countObjects } from './objects.js'

export interface StoredObjectsRequest {
  description: DatasetDescription
  /** The field of boxes and, if there is one, that of their labels. */
  names: string[]
  indices: number[]
}

/** Counts each class's objects in these samples, before any op. */
export default async function countStoredObjects({
  description,
  names,
  indices,
}: StoredObjectsRequest): Promise<Map<number, number>> {
  const reader = await openReader(description)
  const field = fieldNamed(description.fields, names[0])
  const counts = new Map<number, number>()
  try {
    for (const index of indices.toSorted((a, b) => a - b)) {
      const [boxes, labels] = await readFields(reader, index, names)
      countObjects(counts, field, boxes, labels)
    }
  } finally {
    reader.close?.()
  }
  return counts
}
