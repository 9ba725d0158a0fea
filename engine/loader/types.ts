import type { DeviceMetrics, DeviceOpener } from '../collate/device.js'
import type { Settings } from '../config/schema.js'
import type { Value } from '../dataset/sample.js'
import type { ErrorCode, Stage } from '../errors/errors.js'
import type { RingFile } from '../runtime/ring-file.js'
import type { ThreadPool, WorkOptions } from '../runtime/task.js'
import type { Draws } from '../sampling/epoch.js'
import type { Packs } from '../sampling/packs.js'
import type { Ranks } from '../sampling/ranks.js'
import type { Batching } from '../sampling/shard.js'
import type { RingTensor, Tensor } from '../tensor/tensor.js'
import type { OutputField } from '../ops/pipeline/op.js'
import type { Crop } from '../ops/pipeline/trail.js'
import type { Traffic } from '../storage/remote/traffic.js'
import type { TokenNote } from '../ops/text/types.js'
import type { Report } from './workers/protocol.js'
import type { PackedSpans } from './workers/spans.js'

/** One entry for each field, and each sample's index in its split. */
export type Batch = Record<string, Value> & { __index__: Tensor<'int64'> }

/** What was left of an epoch when another number of ranks took it up. */
export interface Rest {
  /** The draws that all ranks had consumed by then. */
  start: number
  /** The number of ranks that began the epoch, on which its order may depend. */
  firstWorldSize: number
}

export interface Position {
  epoch: number
  /** The batches that each rank has consumed of that epoch, or of its `rest`. */
  batch: number
  worldSize: number
  rest?: Rest
}

/** A place in the stream of batches, as small JSON. */
export interface LoaderState extends Position {
  version: number
  seed: number
  batchSize: number
  /** Digests of which samples there are, of what they hold, and of the other settings that decide their order. */
  dataset: string
  contents: string
  order: string
  /** For the pack collator: a digest of which samples share each row. */
  rows?: string
}

export interface SkippedSample {
  epoch: number
  index: number
  key: string
  stage: Stage
  code: ErrorCode
  message: string
}

export interface RunOptions extends WorkOptions {
  rank?: number
  worldSize?: number
  /** Lends views that last only until the next batch, instead of copying each batch out. */
  reuseBuffers?: boolean
  /** Resumes from what `state()` returned. */
  state?: LoaderState
}

/** What the app, the tuner and the Python server add to the public options. */
export interface HostOptions extends RunOptions {
  /** Hosts `collate.device: "webgpu"`. Defaults to Dawn. */
  openDevice?: DeviceOpener
  /** Fixed-shape fields are written straight into this file, and lent as `RingTensor`. The caller closes it. */
  ring?: RingFile
  /** The consumer will keep each batch, so large tensors are built in new memory and not in the slot. */
  keepsBatches?: boolean
  /** For the workers, if some of their threads have started already. The loader ends them. */
  threads?: ThreadPool
  /** Turns tracing on. Called with each worker's share of each batch. Worker 0 is the calling thread. */
  onSpans?: (worker: number, spans: PackedSpans) => void
  /** Fills `LentBatch.crops`, `sounds` and `tokens`. */
  recordCrops?: boolean
  /** Keeps no JPEG's index, and so works as a first epoch does, so that the pace does not rise between trials. */
  steadyPace?: boolean
  /** Downloads what the disk cache holds too, so that every epoch shows what the network gives a first one. */
  refetch?: boolean
  /** Deals each step in runs of one length, with the padding last, which is how Accelerate gathers results. */
  evenBatches?: boolean
}

export type { Crop }

/** A batch that still lies in its slot. Holding it past the next one is allowed, and costs a slot more. */
export interface LentBatch {
  epoch: number
  /** Its place in the epoch, from 0. */
  number: number
  size: number
  /** The fields and `__index__`. A `RingTensor` appears only with `HostOptions.ring`. */
  values: Record<string, Value | RingTensor>
  /** For each image field, one entry a sample; null where an op hides what it did. */
  crops: Record<string, (Crop | null)[]>
  /** For each field that was tokenised, one entry a sample. */
  tokens: Record<string, TokenNote[]>
  /** Each field of sound as its ops left it. With a spectrogram, what each sample's was made from. */
  sounds: Record<string, { field: OutputField; heard?: Report['sounds'] }>
  skipped: SkippedSample[]
  /** How long the consumer waited for it. */
  waitMs: number
  /** Finished batches in the queue at the moment that it was asked for. */
  queueDepth: number
  /** Gives the slot back: `values` may be overwritten from then on. */
  release(): void
}

/** Totals since the loader opened, and gauges. Subtract two snapshots to get rates. */
export interface LoaderMetrics {
  elapsedMs: number
  /** Delivered to the consumer. */
  samples: number
  batches: number
  /** Finished by workers, which run ahead: divide `stageMs` and `bytesRead` by this. */
  processed: number
  /** Summed over threads. Wall time, so waiting on a disk or a timer counts. */
  stageMs: Record<Stage, number>
  bytesRead: number
  /** Time that the consumer spent waiting for a batch. Near zero, the loader keeps up. */
  consumerWaitMs: number
  /** Finished batches that wait for the consumer. Near `prefetch`, the consumer is the bottleneck. */
  queueDepth: number
  /** Batches being built or waiting. Never above `prefetch`. */
  inFlight: number
  slotBytes: number
  /** A shared cache's `bytes` are those of all ranks and runs, and its `samples` are not counted. */
  cache: { hits: number; misses: number; bytes: number; budget: number; samples: number }
  workerRestarts: number
  /** Threads that take no work yet. A rate measured while there are any is too low. */
  startingWorkers: number
  device?: DeviceMetrics
  /** For data on a server. `waitMs` is the time that all workers stood idle for want of it. */
  network?: Traffic & { waitMs: number }
}

/** With the default that depends on the machine filled in. */
export type RunningSettings = Settings & { workers: number }

/** The settings that a running loader can change, keeping its cache. */
export type LiveSettings = Partial<Pick<Settings, 'batchSize' | 'workers' | 'prefetch' | 'requests'>>

/** One rank's draws for an epoch. `samplesOf` gives a batch's part of them. */
export interface EpochPlan extends Draws, Batching {
  /** With these, the draws are rows. */
  packs?: Packs
  /** Draws added to this rank so that all ranks match. */
  padded: number
  /** Draws of this rank that it never loads, from the drop mode or `dropLast`. */
  dropped: number
}

/** The one loader behind the library, the CLI, the app, the tuner and the Python client. */
export interface BatchLoader {
  readonly settings: RunningSettings
  /** Batches in an epoch, on this rank. */
  readonly length: number
  /** Samples or packed rows in an epoch: on this rank, and over all ranks before any padding. */
  readonly samples: number
  readonly draws: number
  /** The batches that the next iteration will give on this rank. */
  readonly batchesLeft: number
  /** The indices left after exclusions, over all ranks, and their count. */
  readonly kept: Uint32Array
  readonly keptSamples: number
  readonly warnings: readonly string[]
  /** The epoch that is running or, between iterations, the one that comes next. */
  readonly epoch: number
  /** Runs the next epoch. Each batch must be released. A new call ends the iteration before it. */
  lend(): AsyncGenerator<LentBatch, void>
  /** Chooses the next iteration's epoch. A resumed position survives if it is in that same epoch. */
  setEpoch(epoch: number): void
  /** Gives this loader another share. A change ends a running iteration. */
  setRanks(share: Ranks & Pick<HostOptions, 'evenBatches'>): void
  state(): LoaderState
  loadState(state: LoaderState): void
  /** Applies to a running iteration. A new batch size goes on from the batch that holds the next sample. */
  update(changes: LiveSettings): Promise<void>
  plan(epoch: number, rank?: number): Promise<EpochPlan>
  /** Builds one batch without moving the stream: the epoch's batch of that number, or the given sample indices. */
  peek(epoch: number, which: number | readonly number[]): Promise<LentBatch>
  /** The sample's key. */
  key(index: number): string
  metrics(): LoaderMetrics
  /** Roughly the bytes that the loader would take with these changes: slots, workers and a full cache. */
  estimateMemory(changes?: Partial<Settings>): number
  close(): Promise<void>
}
