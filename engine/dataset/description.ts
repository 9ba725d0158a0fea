import { BatchscopeError } from '../errors/errors.js'
import { importInTurn } from '../runtime/import-in-turn.js'
import type { DType } from '../tensor/dtype.js'
import type { Shape } from '../tensor/shape.js'
import type { Quantization } from '../tensor/tensor.js'
import type { Field, RawSample, RawValue } from './sample.js'
import { adoptCatalog, type Catalog, type Extent } from './remote.js'

/** A dataset in the form that reaches other threads. Keep bulk data in shared memory, since the rest is copied. */
export interface DatasetDescription<State = unknown> {
  /** The URL of a module that exports `createReader(state)`. */
  reader: string
  /** Must survive structured cloning. */
  state: State
  length: number
  fields: Field[]
  /** Tells datasets and orders of samples apart at a glance. Stored states hold it, so its values must never change. */
  fingerprint: string
  /**
   * Differs when the contents do, but not when the dataset is moved, copied or touched. Photos and clips in folders
   * count by their names. Absent where the contents are unknown, as a module's are.
   */
  digest?: string
  /** For each field of image files: the height and width of a few of them. */
  imageSizes?: Map<string, [number, number][]>
  /** For each field of audio files: the rate and channels of a few of them. */
  clipForms?: Map<string, { sampleRate: number; channels: number }[]>
  /** A sentence about each annotation that has no image, and so is in no sample. */
  strays?: string[]
  /** The first index of each run of samples that is cheap to read together, such as a row group or a shard. */
  blocks?: number[]
  /** One for each bucket or server that it is read from. */
  catalogs?: Catalog[]
}

/** Rows of one dtype and shape, back to back in shared segments. The loader gathers these a batch at a time. */
export interface DenseColumn {
  dtype: DType
  /** One row's shape. */
  shape: Shape
  quantization?: Quantization
  rowsPerSegment: number
  segments: Uint8Array[]
}

/** One thread's access to a dataset. Callers pass only valid indexes and field names, one read at a time. */
export interface SampleReader {
  /** Touches only the named fields. The caller must not write to the values, and may keep them. */
  read(index: number, fields: readonly string[]): RawSample | Promise<RawSample>
  /** A quicker `read` of these fields, where it has one, for a pass over many samples. It gives their values in order. */
  valuesOf?(fields: readonly string[]): ((index: number) => RawValue[] | Promise<RawValue[]>) | undefined
  /** The bytes that `read` would need, so that they can be fetched ahead from a server. */
  extents?(index: number, fields: readonly string[]): Extent[] | Promise<Extent[]>
  /** A table's row as its file holds it, before the config's types, labels and fills. */
  readStored?(index: number): RawValue[] | Promise<RawValue[]>
  /** The sample's POSIX path from the dataset's root, or `file#row`. */
  key(index: number): string
  /** The absolute path of the file that holds the sample. */
  file?(index: number): string
  /** The file whose bytes are all that `read` gives for an image or audio field, where there is one. */
  wholeFile?(index: number, field: string): string | undefined
  /** The boxes to draw on the sample's picture: left, top, right and bottom, in pixels. */
  boxes?(index: number): Promise<[number, number, number, number][]>
  /** Why the user's own DataLoader could not stack the sample with the others. */
  misfit?(index: number): Promise<string | undefined>
  denseColumn?(field: string): DenseColumn | undefined
  /** Set when sample i is sample `indices[i]` of another reader, unchanged. */
  viewOf?: { reader: SampleReader; indices: Uint32Array }
  /** Closes any files that it holds open. A later read opens them again. */
  close?(): void
}

interface ReaderModule {
  createReader(state: unknown): SampleReader | Promise<SampleReader>
}

export async function openReader({ reader, state, catalogs }: DatasetDescription): Promise<SampleReader> {
  catalogs?.forEach(adoptCatalog)
  return (await importInTurn<ReaderModule>(reader)).createReader(state)
}

export function checkIndex(index: number, length: number): void {
  if (Number.isInteger(index) && index >= 0 && index < length) return
  const fix = length > 0 ? `Use a whole number from 0 to ${length - 1}.` : 'The dataset is empty.'
  throw new BatchscopeError(
    'INDEX_OUT_OF_RANGE',
    `Index ${index} is out of range for a dataset of size ${length}.\n${fix}`,
    { index },
  )
}
