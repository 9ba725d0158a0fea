import { z } from 'zod'
import type { Config } from '../../config/schema.js'
import { settingsFor, strayOverrides, type WithSplits } from '../../config/split-settings.js'
import type { AudioClip, Preview } from '../../inspect/preview/preview-types.js'
import type { Crop, SkippedSample } from '../../loader/types.js'
import type { Progress } from '../../runtime/task.js'
import { takes } from './call.js'
import type { TokenField, TokenLengths, TokenPage } from './tokens.js'

export const SAMPLES_PER_PAGE = 64
export const COLUMNS_PER_PAGE = 128
export const MOST_RANKS = 4096

/**
 * The config that the view's loader runs. Batches do not depend on the settings that it fixes, so changing those
 * rebuilds nothing, and `workers: 0` cannot put decoding on the main thread.
 */
export function previewConfig({
  config,
  split,
  source,
}: {
  config: Config
  split: string
  source: WithSplits
}): Config {
  const { cacheBytes, pytorch, ...settings } = settingsFor(config, split, source)
  const dataset = { ...config.dataset, split }
  // The loader refuses these, here as anywhere.
  const splits = Object.fromEntries(strayOverrides(config, source).map((name) => [name, {}]))
  return { version: config.version, dataset, ...settings, workers: 2, prefetch: 1, cache: 'none', splits }
}

/** One entry of a batch. Nested records are flattened, with dots in their names. */
export interface EntrySummary {
  name: string
  /** "list" for values that do not stack, such as text. */
  dtype: string
  shape: readonly number[]
  /** The least and the greatest finite value, written out. */
  range?: [string, string]
  notFinite: number
  /** From 0 to 1, for an entry that was padded. */
  paddingShare?: number
}

/** How much of one sample's mask is real: in all, and along its last two axes. Each is from 0 to 1. */
export interface MaskExtent {
  share: number
  /** Counted from the start, so 0 where the padding comes first. */
  width: number
  /** Absent for a mask with one axis. */
  height?: number
}

export interface SampleCell {
  name: string
  preview: Preview
  crop?: Crop
  mask?: MaskExtent
}

export interface BatchSample {
  /** Its place in the batch. */
  row: number
  index: number
  key: string
  cells: SampleCell[]
}

export interface BatchSummary {
  entries: EntrySummary[]
  /** The start of the SHA-256 of the top-level tensors' bytes, in order of name. */
  checksum: string
}

export interface ShownBatch extends BatchSummary {
  /** The number that was asked for, or the last one if that was past the end. */
  number: number
  batches: number
  size: number
  samples: BatchSample[]
  /** Which of the batch's columns the samples' cells start at, and how many columns there are. */
  columns: { first: number; total: number }
  /** The entries that are shown as tokens, and not among the columns. */
  tokens?: TokenField[]
  skipped: SkippedSample[]
  warnings: readonly string[]
}

export interface RankShare {
  rank: number
  batches: number
  samples: number
  padded: number
  dropped: number
}

export interface ClassMix {
  field: string
  /** For each batch from `first` on, the count of each label in it. */
  first: number
  counts: Map<number, number>[]
}

/** What the ops take from the objects of a run of batches. */
export interface CroppedObjects {
  first: number
  last: number
  /** Of boxes that have an area: how many the samples hold, and how many of those the batches lack. */
  classes: { label: number; name: string; stored: number; lost: number }[]
  /** The boxes in the batches that have no area. */
  empty: number
}

/** How many batches `batches.cropped` covers. It has to build them all. */
export function croppedBatches(batchSize: number): number {
  return Math.max(1, Math.min(20, Math.floor(256 / batchSize)))
}

const count = z.int().min(0)
const side = z.int().min(16).max(768)
const stream = { epoch: count, rank: count, worldSize: z.int().min(1).max(MOST_RANKS) }
export const position = z.strictObject({ ...stream, batch: count })

export type Position = z.output<typeof position>

export const batchesCalls = {
  /** Null when the epoch has no batches. With `firstColumn`, samples have only that page of the columns. */
  'batches.show': takes(
    z.strictObject({ position, side, first: count, firstColumn: count.optional(), count: count.max(SAMPLES_PER_PAGE) }),
  ).returns<ShownBatch | null, Progress>(),
  /** One sample as each of several epochs transforms it, from the position's epoch on. */
  'batches.epochs': takes(z.strictObject({ position, side, index: count, epochs: count.max(16) })).returns<
    BatchSample[]
  >(),
  /** A sample's sound as its ops leave it, or as they hand it to a spectrogram. */
  'batches.clip': takes(z.strictObject({ position, row: count, field: z.string() })).returns<AudioClip>(),
  /** The ranks around the position's own. */
  'batches.ranks': takes(position).returns<RankShare[]>(),
  /** The batches around the position's own. */
  'batches.classMix': takes(z.strictObject({ position, field: z.string() })).returns<ClassMix>(),
  /** For a field of boxes, in the batches around the position's own. */
  'batches.cropped': takes(z.strictObject({ position, field: z.string() })).returns<CroppedObjects>(),
  /** The page of an entry's rows that holds the row `first`. */
  'batches.tokens': takes(z.strictObject({ position, field: z.string(), first: count })).returns<TokenPage>(),
  /** An entry's lengths over the split, and what a limit would make of them. */
  'batches.lengths': takes(
    z.strictObject({ position, field: z.string(), maxLength: z.int().min(1).optional() }),
  ).returns<TokenLengths>(),
  /** Frees the loader while the view is hidden. */
  'batches.rest': takes(z.undefined()).returns(),
}
