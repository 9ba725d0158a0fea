import type { SettingsInput } from '../config/schema.js'
import type { DatasetConfigInput } from '../dataset/options.js'

/** A part of the user's loader that no config can stand in for. */
export interface Unsupported {
  name: string
  reason: string
}

/** One of torchvision's transforms, with the parameters of its constructor. */
export interface TorchStep {
  name: string
  parameters: { name: string; value: unknown; isDefault: boolean }[]
  /** Those within a RandomApply. */
  steps?: TorchStep[]
}

/** A loader as `adopting/adoption.py` describes it. */
export interface LoaderParts {
  unsupported: Unsupported[]
  notes: string[]
  /** Without a `path` when the dataset is unsupported. */
  dataset: Partial<DatasetConfigInput>
  /** The folder that the user's dataset reads. */
  folder: string | null
  /** An ImageFolder's samples. */
  listing: [key: string, label: number][] | null
  /** The samples that Subsets and the sampler leave, in their order. */
  indices: number[] | null
  /** Some of the samples, for a second run of the script to look for. */
  witnesses: unknown
  /** Null for a dataset that has no transform. */
  steps: TorchStep[] | null
  settings: SettingsInput
  /** What the script calls the loader. */
  variable: string
  numWorkers: number
  pinMemory: boolean
  /** Of our package, if pip has installed it there. */
  clientVersion: string | null
}

/** How far an image's values may be from torchvision's, in 8-bit levels. Everything else must be equal. */
export interface Tolerance {
  largest: number
  /** Over each image. */
  mean: number
}

export interface Speed {
  samplesPerSecond: number
  workers: number
}

export interface Adoption {
  /** Whether the samples were compared and found the same. Only then is anything written. */
  same: boolean
  compared: number
  speedUp: number | null
  unsupported: string[]
  /** Why each of `unsupported` is, in the same order. */
  reasons: string[]
  tolerance?: Tolerance
  /** In 8-bit levels. */
  largestDifference?: number
  /** The first one that is past the tolerance. */
  difference?: string
  speeds?: { pytorch: Speed; batchscope: Speed }
  written: string[]
  /** The Python that takes the DataLoader's place. */
  lines: string[]
  /** How the new loader differs from the old. */
  notes: string[]
}
