import type { Settings } from '../config/schema.js'
import type { BatchLoader } from '../loader/types.js'
import { machineMemory } from '../runtime/memory.js'

/** A Node process with the engine loaded, before any loader opens. Each rank has one. */
export const PROCESS_BYTES = 72 * 2 ** 20

/** Leaves half of the machine to the model and to the operating system's cache. */
export function defaultMemoryBudget(): number {
  return Math.floor(machineMemory() / 2)
}

/** What a cache of every sample would take. It is known once a batch has been built. */
export function fullCacheBytes(loader: Pick<BatchLoader, 'estimateMemory'>): { encoded: number; decoded: number } {
  const withCache = (cache: Settings['cache']): number =>
    loader.estimateMemory({ cache, cacheBytes: Number.MAX_SAFE_INTEGER })
  return { encoded: withCache('encoded') - withCache('none'), decoded: withCache('decoded') - withCache('none') }
}
