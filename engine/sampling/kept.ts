import { openReader, type DatasetDescription } from '../dataset/description.js'
import { sharedArray } from '../runtime/memory.js'
import { runTask, type WorkOptions } from '../runtime/task.js'

/** Up to this many keys are compared in less time than a thread takes to start. */
export const QUICK_KEYS = 20_000

export interface Kept {
  /** The indices that no exclusion names, ascending, in shared memory. */
  kept: Uint32Array
}

interface Request {
  description: DatasetDescription
  exclude: readonly string[]
}

export default async function findKept({ description, exclude }: Request): Promise<Kept> {
  const reader = exclude.length > 0 ? await openReader(description) : undefined
  const excluded = new Set(exclude)
  const kept = sharedArray(Uint32Array, description.length)
  let count = 0
  for (let index = 0; index < description.length; index++) {
    if (!reader || !excluded.has(reader.key(index))) kept[count++] = index
  }
  reader?.close?.()
  return { kept: kept.subarray(0, count) }
}

/** `exclude` holds today's keys, as `followExclusions` gives them. */
export function keptIndices(
  description: DatasetDescription,
  exclude: readonly string[],
  options?: WorkOptions,
): Promise<Kept> {
  const request = { description, exclude }
  const quick = exclude.length === 0 || description.length <= QUICK_KEYS
  return quick ? findKept(request) : runTask(new URL(import.meta.url), request, options)
}
