import type { CollateConfig } from '../../collate/options.js'
import type { DecodeConfig } from '../../dataset/options.js'
import type { DatasetDescription } from '../../dataset/description.js'
import type { SerialisedError } from '../../errors/errors.js'
import type { Mix } from '../../ops/batch/draw.js'
import type { TokenNote } from '../../ops/text/types.js'
import type { CollectionSetup } from '../../storage/cache/collections.js'
import type { DType } from '../../tensor/dtype.js'
import type { Shape } from '../../tensor/shape.js'
import type { Collated } from '../batch/collated.js'
import type { Addressed, Region } from '../memory/region.js'
import type { Crop } from '../../ops/pipeline/trail.js'
import type { CropIndexes } from '../decode/crop-indexes.js'
import type { FieldLayout } from '../plan/layout.js'
import type { Packed } from '../memory/packing.js'
import type { CacheMemory } from '../memory/sample-cache.js'
import type { Slot, Tickets } from '../memory/slot.js'
import type { PackedSpans } from './spans.js'
import type { Totals } from './tally.js'

/** What every worker of a loader is told once. */
export interface WorkerSetup {
  description: DatasetDescription
  /** In the order that they run. */
  fields: FieldLayout[]
  /** In the order that a batch lists them. */
  names: string[]
  seed: number
  decode: DecodeConfig
  cache?: { stores: 'encoded' | 'decoded'; memory: CacheMemory }
  /** Where its part of the shared cache lies. */
  collection?: CollectionSetup
  /** By the name of each image field. */
  cropIndexes: Map<string, CropIndexes>
  collate: CollateConfig
  totals: Totals
  trace: boolean
  recordCrops: boolean
}

/** Indexes into a worker's shared status, from which the pool sees where it stalled or died. */
export const Status = {
  /** The job in hand, or 0. */
  job: 0,
  position: 1,
  /** An index into `STAGES`. */
  stage: 2,
  /** Rises with every piece of work begun. */
  pulse: 3,
  length: 4,
} as const

export interface SamplesWork {
  kind: 'samples'
  epoch: number
  indices: Uint32Array
  repeats?: Uint32Array
  /** For the pack collator: each sample's row of the batch. By default each has its own. */
  rows?: Uint32Array
}

export interface CollateWork extends Pick<SamplesWork, 'epoch' | 'rows'> {
  kind: 'collate'
  /** Of the samples that succeeded, and their positions unless all did. */
  indices: Uint32Array
  survivors?: number[]
  /** Those that were not left in the slot. */
  values: Report['values']
  /** Room for the large tensors. What does not fit is handed over as new memory. */
  output?: Region
}

/** Gives a copy of each source in new memory. */
export interface CopyWork {
  kind: 'copy'
  indices: Uint32Array
  sources: Uint8Array[]
}

/** Lines `from` to `to` of every sample of a stacked field, which are mixed in place. */
export interface Strip {
  field: number
  from: number
  to: number
}

export interface MixWork {
  kind: 'mix'
  indices: Uint32Array
  /** `shape` is one sample's. */
  fields: { region: Region; dtype: DType; shape: Shape; mixes: Mix[] }[]
  strips: Strip[]
}

/** Workers share a job by claiming its tickets. Each gets every job, unless it has work for only a few. */
export interface Job {
  id: number
  slotId: number
  /** For each field, its rows if they are new for this batch. */
  rows?: (Addressed | null)[]
  tickets: Tickets
  work: SamplesWork | CollateWork | CopyWork | MixWork
  /** Goes before the jobs that are waiting. */
  urgent: boolean
}

export function ticketCount(work: Job['work']): number {
  return work.kind === 'samples' ? work.indices.length : work.kind === 'mix' ? work.strips.length : 1
}

export type ToWorker =
  | { type: 'job'; job: Job; /** Sent the first time only. */ slot?: Slot }
  | { type: 'forget'; slotId: number }
  | { type: 'retire' }

/** One worker's share of a job. A share with nothing to tell is sent only if it is the last. */
export interface Report {
  type: 'report'
  jobId: number
  /** Its own and, in a job's last, those of the shares that were not sent. */
  tickets: number
  /** The values that did not go into rows, by the field's place in `WorkerSetup.fields`. */
  values: { position: number; field: number; value: Packed; tokens?: TokenNote }[]
  collated?: Collated
  copies?: Uint8Array<ArrayBuffer>[]
  crops: { position: number; field: number; crop: Crop | null }[]
  sounds: { position: number; field: number; sound: Packed; start: number }[]
  failures: { position: number; error: SerialisedError }[]
  spans?: PackedSpans
}

export type FromWorker =
  | Report
  | { type: 'ready'; /** The samples that it claims at once. */ runLength: number }
  | { type: 'retired' }
  | { type: 'broken'; error: SerialisedError }
