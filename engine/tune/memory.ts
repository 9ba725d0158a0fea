import type { Settings } from '../config/schema.js'
import type { BatchLoader } from '../loader/types.js'
import { machineMemory } from '../runtime/memory.js'

/** A Node process with the engine loaded, before any loader opens. Each rank has one. */
export const PROCESS_BYTES = 72 * 2 ** 20

/** Leaves half of the machine to the model and to the operating system's cache. */
export function defaultMemoryBudget(): number {
  return Math.floor(machineMemory() / 2)
}

/** The most that a sample's file in the shared cache takes beyond its pixels. */
const FILE_BYTES = 4096

export type CacheSizes = Record<Exclude<Settings['cache'], 'none'>, number>

/** What a cache of every sample would take. It is known once a batch has been built. */
export function fullCacheBytes(loader: Pick<BatchLoader, 'estimateMemory' | 'keptSamples'>): CacheSizes {
  const withCache = (cache: Settings['cache']): number =>
    loader.estimateMemory({ cache, cacheBytes: Number.MAX_SAFE_INTEGER })
  const [encoded, decoded] = [withCache('encoded') - withCache('none'), withCache('decoded') - withCache('none')]
  // It holds only images and clips, so nothing where decoding changes nothing.
  return { encoded, decoded, shared: decoded === encoded ? 0 : decoded + FILE_BYTES * loader.keptSamples }
}
