import type { Settings } from '../../config/schema.js'
import { BatchscopeError } from '../../errors/errors.js'
import { formatBytes } from '../../errors/wording.js'
import { ranksOnMachine } from '../../runtime/machine/local-ranks.js'
import { MAX_BUFFER_BYTES, memoryLimit } from '../../runtime/memory.js'
import { cacheLimit } from '../../storage/limits.js'
import type { RunningSettings } from '../types.js'
import { MAX_CACHE_BYTES } from './sample-cache.js'

/** A thread with its heap, decoder and kernel memory. */
const WORKER_BYTES = 32 * 2 ** 20
/** What the cache stores with each sample, besides its bytes. */
const ENTRY_BYTES = 256

/** What is known so far of the data's size. */
export interface Sizes {
  /** For each field, the least that one sample takes in a batch. */
  fieldBytes: number[]
  /** What the fields whose size varies have taken for each sample so far. */
  varyingBytes: number
  /** This rank's samples in an epoch, and all that it may come to cache. */
  epochSamples: number
  keptSamples: number
  /** One sample as read, and as decoded. Undefined until some have been. */
  sampleBytes?: { encoded: number; decoded: number }
}

export interface MemoryPlan {
  batch: number
  slots: number
  workers: number
  cache: number
  total: number
}

export function cacheBudget({ cache, cacheBytes }: Settings): number {
  if (cache === 'shared') return Math.min(cacheLimit(), cacheBytes ?? Infinity)
  return cache === 'none' ? 0 : Math.min(MAX_CACHE_BYTES, cacheBytes ?? Math.floor(memoryLimit() / 4))
}

export function planMemory(
  settings: RunningSettings,
  { fieldBytes, varyingBytes, epochSamples, keptSamples, sampleBytes }: Sizes,
): MemoryPlan {
  const { batchSize, prefetch, cache } = settings
  const batch = Math.min(batchSize, epochSamples) * fieldBytes.reduce((sum, bytes) => sum + bytes, varyingBytes)
  // One more slot is the consumer's.
  const slots = batch * (prefetch + 1)
  const workers = settings.workers * WORKER_BYTES
  // The system keeps a shared cache's files in memory only while nothing else needs that.
  const each = cache === 'none' || cache === 'shared' ? 0 : (sampleBytes?.[cache] ?? Infinity)
  const cached = Math.ceil(
    Math.min(cacheBudget(settings), each > 0 && keptSamples > 0 ? (each + ENTRY_BYTES) * keptSamples : 0),
  )
  return { batch, slots, workers, cache: cached, total: Math.ceil(slots + workers + cached) }
}

/** Refuses settings that cannot fit in this rank's share of the memory, and names the one to lower. */
export function checkMemory(settings: RunningSettings, sizes: Sizes): void {
  const refuse = (path: string, message: string): BatchscopeError =>
    new BatchscopeError('MEMORY_LIMIT', message, { path })
  const plan = planMemory(settings, sizes)
  const limit = memoryLimit()
  const smaller = 'Lower "batchSize", or the size that the transforms give.'
  if (plan.total > limit) {
    const ranks = ranksOnMachine()
    const owner = ranks > 1 ? `each of this machine's ${ranks} ranks` : 'this machine or container'
    const needs = `These settings need ${formatBytes(plan.total)} of memory, and ${owner} has ${formatBytes(limit)}`
    const largest = Math.max(plan.slots, plan.workers, plan.cache)
    if (largest === plan.cache)
      throw refuse('cacheBytes', `${needs}: the cache may take ${formatBytes(plan.cache)}.\nLower "cacheBytes".`)
    if (largest === plan.workers)
      throw refuse('workers', `${needs}: the workers take ${formatBytes(plan.workers)}.\nLower "workers".`)
    const fitting = Math.floor((limit - plan.workers - plan.cache) / plan.batch) - 1
    const cause = `${needs}: a batch takes ${formatBytes(plan.batch)}, and "prefetch" is ${settings.prefetch}.`
    if (fitting >= 1)
      throw refuse('prefetch', `${cause}\nLower "prefetch" to ${fitting} or less, or lower "batchSize".`)
    throw refuse('batchSize', `${cause}\n${smaller}`)
  }
  const field = Math.min(settings.batchSize, sizes.epochSamples) * Math.max(0, ...sizes.fieldBytes)
  if (field > MAX_BUFFER_BYTES) {
    throw refuse(
      'batchSize',
      `One field of a batch would take ${formatBytes(field)} of memory, and a tensor must stay under 2 GiB.\n${smaller}`,
    )
  }
}
