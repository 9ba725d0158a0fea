import type { Normalisation } from '../dataset/sample.js'
import type { Layout } from './layout.js'
import type { Box, PythonSample, PythonValue } from './values.js'

/** How to run the user's code. */
export interface PythonOptions {
  /** The interpreter. Without it, one is looked for. */
  python?: string
  /** What its relative paths start from. Defaults to this process's folder. */
  cwd?: string
  /** Given whatever it prints. Defaults to the error stream. */
  onOutput?: (text: string) => void
  /** How long one sample may take before it counts as a hang. */
  patienceSeconds?: number
}

/** The user's DataLoader or, for a Dataset, the plainest one over it. */
export interface LoaderFacts {
  isLoader: boolean
  iterable: boolean
  /** Null where a batch sampler, or the dataset itself, makes the batches. */
  batchSize: number | null
  /** Null where only iterating tells. */
  batches: number | null
  dropLast: boolean
  workers: number
  prefetch: number
  persistent: boolean
  /** The name of a subclass that iterates in its own way. */
  subclass: string | null
}

/** Python code that is open. Plain data, so it can be sent to any thread. */
export interface OpenCode {
  file: string
  name: string
  python: string
  cwd?: string
  loader: LoaderFacts
  normalisations: Normalisation[]
  /** The file, and the user's own modules that it imported. */
  sources: string[]
  address: HostAddress
}

export interface LaidOutSample extends PythonSample {
  /** Empty unless the loader stacks samples with default_collate. */
  layout: Layout
}

export interface HostAddress {
  channel: string
  /** In shared memory: 1 once the host has closed. */
  closed: Int32Array
}

export interface Step extends PythonSample {
  /** Null for what the first transform was given. */
  name: string | null
  normalisation: Normalisation | null
}

export interface PythonBatch {
  value: PythonValue
  /** −1 for a key that is no integer. */
  indices: number[]
  /** False where the DataLoader hands on each sample by itself. */
  batched: boolean
  boxes: Box[][]
}

/** The methods of `Host` in `hosting/host.py`. */
export interface HostCalls {
  sample: { input: { index: number; epoch: number }; output: PythonSample }
  /** From `index` on: at least one, and as many more as are quick and sound. */
  samples: { input: { index: number; most: number }; output: LaidOutSample[] }
  steps: { input: { index: number; epoch: number }; output: Step[] }
  batch: { input: { epoch: number; number: number }; output: PythonBatch | null }
}
