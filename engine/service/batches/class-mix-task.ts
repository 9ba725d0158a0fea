import { openReader, type DatasetDescription } from '../../dataset/description.js'
import { readFields } from '../../dataset/read-fields.js'

export interface ClassMixRequest {
  description: DatasetDescription
  field: string
  /** The indices of each batch. */
  batches: Uint32Array[]
}

/** Counts the labels of each batch without building it. A label that is missing or unreadable counts as −1. */
export default async function countClasses({
  description,
  field,
  batches,
}: ClassMixRequest): Promise<Map<number, number>[]> {
  const reader = await openReader(description)
  const labels = new Map<number, number>()
  try {
    // In file order, each row group or shard is read once.
    for (const index of new Set(Uint32Array.from(batches.flatMap((indices) => [...indices])).sort())) {
      const [label] = await readFields(reader, index, [field])
      labels.set(index, typeof label === 'bigint' || typeof label === 'number' ? Number(label) : -1)
    }
  } finally {
    reader.close?.()
  }
  return batches.map((indices) => {
    const counts = new Map<number, number>()
    for (const index of indices) {
      const label = labels.get(index) ?? -1
      counts.set(label, (counts.get(label) ?? 0) + 1)
    }
    return counts
  })
}
