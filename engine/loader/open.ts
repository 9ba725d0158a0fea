import type { Config } from '../config/schema.js'
import { checkOverrides } from '../config/split-settings.js'
import { abortedError } from '../errors/errors.js'
import { openSource, selectSplit } from '../formats/open.js'
import type { Source } from '../formats/source.js'
import { ownLoaderError } from '../hosted/reference.js'
import { warningsUnder } from '../ops/audio/rates.js'
import { followExclusions } from '../sampling/exclusions.js'
import { keptIndices } from '../sampling/kept.js'
import { EpochLoader } from './epoch-loader.js'
import { defaultWorkers } from './memory/default-workers.js'
import { planSplit } from './plan/split-plan.js'
import type { HostOptions } from './types.js'
import { warmUp, workerThreads } from './workers/worker-handle.js'

/** A loader that is never iterated holds them for nothing. */
const MOST_EARLY_THREADS = 8

export interface OpenOptions extends HostOptions {
  split?: string
  /** The config's dataset, when the caller has it open already. */
  source?: Source
}

/** Opens the loader for a config whose paths are absolute. */
export async function openBatchLoader(config: Config, options: OpenOptions = {}): Promise<EpochLoader> {
  const source = options.source ?? (await openSource(config.dataset, options))
  if (source.code) throw ownLoaderError(config.dataset.path)
  checkOverrides(config, source)
  const { split, description } = selectSplit(source, options.split ?? config.dataset.split)
  const excluded = await followExclusions(config.dataset, source, options)
  const { kept } = await keptIndices(description, excluded.keys, options)
  const warnings = [...warningsUnder(config.transforms, source.warnings), ...excluded.warnings]
  const loader = new EpochLoader(planSplit({ config, source, split }, { kept, warnings }, options), options)
  try {
    await loader.prepare()
  } catch (error) {
    await loader.close()
    throw error
  }
  return loader
}

/** For a caller that is about to iterate: the workers' threads start while the dataset is indexed. */
export async function openWithThreads(config: Config, options: OpenOptions): Promise<EpochLoader> {
  if (options.signal?.aborted) throw abortedError()
  const threads = workerThreads()
  const opening = openBatchLoader(config, { ...options, threads })
  const warming = warmUp(threads, Math.min(MOST_EARLY_THREADS, config.workers ?? defaultWorkers(config)))
  try {
    const [loader] = await Promise.all([opening, warming])
    if (options.signal?.aborted) throw abortedError()
    return loader
  } catch (error) {
    await warming
    await threads.close()
    throw error
  }
}
