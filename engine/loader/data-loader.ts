import { absolutePath, readConfigFile, resolvePaths } from '../config/file.js'
import { parseConfig, parseSettings } from '../config/parse.js'
import { mapSettingsPaths } from '../config/paths.js'
import { settingsSchema, type ConfigInput, type SettingsInput } from '../config/schema.js'
import { Dataset, inSampleForm } from '../dataset/dataset.js'
import { BatchscopeError } from '../errors/errors.js'
import { suggest } from '../errors/wording.js'
import { ranksFrom } from '../sampling/ranks.js'
import { copyOut } from './batch/copy-out.js'
import { EpochLoader } from './epoch-loader.js'
import { openWithThreads } from './open.js'
import { planLoader } from './plan/loader-plan.js'
import type { Batch, LoaderMetrics, LoaderState, RunOptions, SkippedSample } from './types.js'

/** Running threads keep a batch loader alive, so it is closed once the caller has let go of its loader. */
const dropped = new FinalizationRegistry<EpochLoader>((batchLoader) => void batchLoader.close())

/** Batches from a dataset, one epoch for each iteration. */
export class Loader implements AsyncIterable<Batch> {
  /** What `onError: "skip"` left out of the batches that the running or last iteration delivered. */
  skipped: SkippedSample[] = []

  /** @internal */
  constructor(
    private readonly batchLoader: EpochLoader,
    private readonly reuseBuffers = false,
  ) {
    dropped.register(this, batchLoader)
  }

  /** Batches in an epoch, on this rank. */
  get length(): number {
    return this.batchLoader.length
  }

  /** The epoch that is running or, between iterations, the one that comes next. */
  get epoch(): number {
    return this.batchLoader.epoch
  }

  get warnings(): readonly string[] {
    return this.batchLoader.warnings
  }

  /** Measures the samples now, and not at the first batch. With packing, `length` and `state()` need that. */
  prepare(): Promise<void> {
    return this.batchLoader.prepare()
  }

  setEpoch(epoch: number): void {
    this.batchLoader.setEpoch(epoch)
  }

  /** The place after the last batch that was consumed, as small JSON. */
  state(): LoaderState {
    return this.batchLoader.state()
  }

  /** Makes the next iteration go on from a `state()`. */
  loadState(state: LoaderState): void {
    this.batchLoader.loadState(state)
  }

  metrics(): LoaderMetrics {
    return this.batchLoader.metrics()
  }

  close(): Promise<void> {
    return this.batchLoader.close()
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Batch, void> {
    const skipped: SkippedSample[] = (this.skipped = [])
    try {
      for await (const lent of this.batchLoader.lend()) {
        skipped.push(...lent.skipped)
        const batch = this.reuseBuffers ? (lent.values as Batch) : copyOut(lent)
        if (!this.reuseBuffers) lent.release()
        try {
          yield inSampleForm(batch)
        } finally {
          lent.release()
        }
      }
    } catch (error) {
      await this.batchLoader.rest()
      throw error
    }
  }
}

/** The settings of a config, beside the options of a run. */
export interface DataLoaderOptions extends SettingsInput, RunOptions {
  /** Short for `sampler: { kind: "shuffle" }`. */
  shuffle?: boolean
}

export class DataLoader extends Loader {
  constructor(dataset: Dataset, options: DataLoaderOptions = {}) {
    if (!(dataset instanceof Dataset)) {
      throw new BatchscopeError(
        'NOT_SERIALISABLE',
        'A DataLoader needs a Dataset, since other objects and their closures cannot be sent to worker threads.\n' +
          'Use openDataset, TensorDataset or SharedMemoryDataset.from, or put your own in an ES module and use moduleDataset.',
      )
    }
    const { shuffle, rank, worldSize, reuseBuffers, state, signal, onProgress, ...given } = options
    if (shuffle !== undefined && given.sampler && shuffle !== (given.sampler.kind === 'shuffle')) {
      throw new BatchscopeError('CONFIG_INVALID', '"shuffle" contradicts "sampler".\nGive only one of them.', {
        path: 'shuffle',
      })
    }
    const settings = mapSettingsPaths(
      parseSettings(shuffle ? { ...given, sampler: given.sampler ?? { kind: 'shuffle' } } : given),
      (path) => absolutePath(path),
    )
    const run = { ...ranksFrom({ rank, worldSize }), state, signal, onProgress, keepsBatches: !reuseBuffers }
    super(new EpochLoader(planLoader(dataset.describe(), settings, run), run), reuseBuffers)
  }
}

export interface OpenLoaderOptions extends RunOptions {
  split?: string
}

const OPEN_OPTIONS = [
  'split',
  'rank',
  'worldSize',
  'reuseBuffers',
  'state',
  'signal',
  'onProgress',
] satisfies (keyof OpenLoaderOptions)[]

function checkOptionNames(options: OpenLoaderOptions): void {
  const known: string[] = OPEN_OPTIONS
  const unknown = Object.keys(options).find((name) => !known.includes(name))
  if (unknown === undefined) return
  const fix = Object.hasOwn(settingsSchema.shape, unknown)
    ? 'Set it in the config: readConfigFile gives one that you can change.'
    : suggest(unknown, known)
  throw new BatchscopeError('USAGE', `openLoader has no option "${unknown}".\n${fix}`)
}

/** Opens the loader that a config file or object describes. An object's paths are relative to the working folder. */
export async function openLoader(config: string | URL | ConfigInput, options: OpenLoaderOptions = {}): Promise<Loader> {
  checkOptionNames(options)
  const isFile = typeof config === 'string' || config instanceof URL
  const parsed = isFile ? await readConfigFile(config) : resolvePaths(parseConfig(config), '.')
  const host = { ...options, ...ranksFrom(options), keepsBatches: !options.reuseBuffers }
  return new Loader(await openWithThreads(parsed, host), options.reuseBuffers)
}
