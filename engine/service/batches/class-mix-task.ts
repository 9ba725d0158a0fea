import { openReader, type DatasetDescription } from '../../dataset/description.js'
import { readFields } from '../../inspect/read-fields.js'

export interface ClassMixRequest {
  description: DatasetDescription
  field: string
  indices: Uint32Array
  batchSize: number
}

/** Counts the labels of each batch without building it. A label that is missing or unreadable counts as −1. */
export default async function countClasses({
  description,
  field,
  indices,
  batchSize,
}: ClassMixRequest): Promise<Map<number, number>[]> {
  const reader = await openReader(description)
  const labels = new Map<number, number>()
  try {
    // In file order, each row group or shard is read once.
    for (const index of new Set(indices.toSorted())) {
      const [label] = await readFields(reader, index, [field])
      labels.set(index, typeof label === 'bigint' || typeof label === 'number' ? Number(label) : -1)
    }
  } finally {
    reader.close?.()
  }
  const counts: Map<number, number>[] = []
  indices.forEach((index, place) => {
    const batch = (counts[Math.floor(place / batchSize)] ??= new Map())
    const label = labels.get(index) ?? -1
    batch.set(label, (batch.get(label) ?? 0) + 1)
  })
  return counts
}
