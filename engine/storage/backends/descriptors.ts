import { closeSync, openSync } from 'node:fs'
import { descriptorLimit } from '../../runtime/machine/descriptors.js'

const MAX_KEPT_BY_THREAD = 16
/** The lowest limit that systems set, macOS's. */
const USUAL_LIMIT = 256

/** This thread's open files, least recently used first. */
const kept = new Map<string, { descriptor: number; revision: string }>()

/**
 * The system hands out the lowest free descriptor, so its number shows how many the whole process holds, in all
 * threads and for any purpose. Files stay open only in the lowest quarter, which needs no count between threads.
 */
function isAffordable(descriptor: number): boolean {
  return descriptor < (descriptorLimit() ?? USUAL_LIMIT) / 4
}

export function closeKept(file: string): void {
  const held = kept.get(file)
  if (kept.delete(file)) closeSync(held!.descriptor)
}

/** Opens a file for `use`. With a `revision`, it stays open for the next use of that one, if the budget allows. */
export function withDescriptor<T>(file: string, revision: string | undefined, use: (descriptor: number) => T): T {
  if (kept.get(file)?.revision !== revision) closeKept(file)
  const descriptor = kept.get(file)?.descriptor ?? openSync(file, 'r')
  kept.delete(file)
  try {
    return use(descriptor)
  } finally {
    if (revision !== undefined && isAffordable(descriptor)) kept.set(file, { descriptor, revision })
    else closeSync(descriptor)
    if (kept.size > MAX_KEPT_BY_THREAD) closeKept(kept.keys().next().value!)
  }
}
