import type { Settings } from '../../config/schema.js'
import { coresOfRank } from '../../runtime/machine/cores.js'
import { memoryLimit } from '../../runtime/memory.js'
import { planMemory, type Sizes } from './budget.js'

/** One can work while the other waits for a file. */
const LEAST_WORKERS = 2
const MOST_WORKERS = 256
/** Workers share what is left to decode in, and this holds a photo of 50 megapixels. */
const ROOM_EACH_BYTES = 512 * 2 ** 20

export const UNKNOWN_SIZES: Sizes = { fieldBytes: [], varyingBytes: 0, epochSamples: Infinity, keptSamples: Infinity }

/** For settings that name no count: one for each core, as far as there are samples and memory for them. */
export function defaultWorkers(settings: Settings, sizes = UNKNOWN_SIZES, cores = coresOfRank()): number {
  const spareBytes = memoryLimit() - planMemory({ ...settings, workers: 0 }, sizes).total
  const samples = Math.min(settings.batchSize * settings.prefetch, sizes.epochSamples)
  return Math.max(LEAST_WORKERS, Math.floor(Math.min(cores, samples, spareBytes / ROOM_EACH_BYTES, MOST_WORKERS)))
}
