import type { CollateConfig } from '../../collate/options.js'
import type { Config, Settings } from '../../config/schema.js'
import type { RunningSettings } from '../../loader/types.js'
import type { Stage } from '../../errors/errors.js'
import type { DeviceTimes, NetworkRates } from '../measure/types.js'

/** The settings that a search varies. On PyTorch, `workers` is num_workers and `prefetch` is prefetch_factor. */
export interface Candidate extends Pick<
  RunningSettings,
  'batchSize' | 'workers' | 'prefetch' | 'cache' | 'cacheBytes'
> {
  device: CollateConfig['device']
  /** persistent_workers, for the user's own DataLoader. */
  persistent?: boolean
}

/** One short flat-out run. Running flat out shows the headroom, which a paced run would hide. */
export interface Measurement {
  samplesPerSecond: number
  /** The share of the time that training would wait, from replaying the batches' timing at its pace. */
  waitShare: number
  /** CPU time for one sample, and that plus the time spent waiting for a core. */
  cpuMs: number
  demandMs: number
  /** Wall time for one sample. Null on PyTorch. */
  stageMs: Record<Stage, number> | null
  device?: DeviceTimes
}

/** Runs trials on the engine, on PyTorch, or on a simulation. */
export interface TrialRunner {
  measure(candidate: Candidate, signal: AbortSignal): Promise<Measurement>
  /** What one rank would take, apart from a cache. */
  memoryBytes(candidate: Candidate): number
  /** What a cache of every sample would take, or 0 where it would hold nothing. */
  fullCacheBytes(cache: Settings['cache']): number
}

export interface Goal {
  /** The time of one training step on a batch of `batchSize`. 0 is flat out. */
  stepMs: number
  batchSize: number
  /** An epoch that is smaller than a batch still takes a whole step. */
  epochSamples?: number
  /** How many ranks share the machine, and one rank's share of its cores and of the memory budget. */
  ranks: number
  cores: number
  memoryBudget: number
  maxWorkers: number
  /** What the user's own DataLoader has, which is kept unless the other is better. */
  persistent?: boolean
  /** The config has a shared cache, which also serves later runs, so none in memory takes its place. */
  keepsShared?: boolean
}

/** All that was measured for one candidate. Figures are medians over the repeats. */
export interface Trial extends Candidate {
  /** The most that it can give, and that figure from each repeat. */
  samplesPerSecond: number
  repeats: number[]
  waitShare: number
  /** Null when flat out. */
  keepsUp: boolean | null
  /** Whether it is as fast as the fastest, as far as the measurements can tell. */
  tiedWithBest: boolean
  /** Cores in use at the training's pace. */
  cpuCores: number
  memoryBytes: number
  /** The share of the samples that its cache holds. */
  cacheShare: number
  stageMs: Record<Stage, number> | null
  deviceTimes?: DeviceTimes
}

export interface SearchProgress {
  label: string
  /** Milliseconds used, and the time budget. */
  done: number
  total: number
  trials: Trial[]
}

/** What downloading gives, as in a first epoch. */
export interface NetworkResult {
  trials: ({ requests: number; samplesPerSecond: number } & NetworkRates)[]
  /** Whether it holds training back even so. Null where the time was too short to tell. */
  isLimit: boolean | null
  /** Empty where it never did. */
  reason: string
  /** Set where more than the config's are better. */
  requests?: number
}

export interface TuneResult {
  /** The config with the choice applied. */
  config: Config
  trials: Trial[]
  reason: string
  engine: 'batchscope' | 'pytorch'
  choice: Trial
  /** Null when flat out. */
  neededSamplesPerSecond: number | null
  notes: string[]
  seconds: number
  /** For data on a server. */
  network?: NetworkResult
  /** On PyTorch: Batchscope's own loader on the same pipeline, to compare with. */
  engineTrials?: Trial[]
  /** For the user's own DataLoader: the choice as its keyword arguments, and as the text to paste. */
  arguments?: Record<string, number | boolean>
  paste?: string
}
