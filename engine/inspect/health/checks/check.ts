import type { Encoded, Field, Value } from '../../../dataset/sample.js'
import type { BatchscopeError } from '../../../errors/errors.js'
import type { ImageInfo } from '../../../media/image.js'
import type { Raster } from '../../../media/raster.js'
import type { Family } from '../duplicates/families.js'
import type { FindingKind, SampleRef } from '../report/report.js'
import type { Survey } from '../survey/survey.js'

/** One field of one sample, decoded. It has an `error`, a `raster` or a `value`. 16-bit grey has both of the last. */
export interface ScannedField {
  field: Field
  error?: BatchscopeError
  /** How it differs from its field in bit depth or sample rate. */
  misfit?: BatchscopeError
  raster?: Raster
  value?: Value
  /** What the headers of an image file say. */
  file?: ImageInfo
  /** The name that the file was stored under, where it has one. */
  fileName?: string
  drawnOn?: Encoded['drawnOn']
  isMask: boolean
  /** What the decoder noticed and read past. */
  flaws: string[]
}

/** A finding before its key is looked up. Samples are named by their position in the survey. */
export interface Flag {
  kind: string
  /** A split's name in place of a position, for what is absent from it. */
  at: number | string
  message: string
  field?: string
  set?: number
  keep?: boolean
  label?: string
  related?: number
}

export type SampleFlag = Pick<Flag, 'kind' | 'message' | 'field'>

export interface WholeDataset {
  survey: Survey
  /** Whether every sample was scanned. */
  complete: boolean
  families: Family[]
  /** What is said of each annotation that is in no sample. */
  strays: [split: string, message: string][]
  /** The name of a label in the survey. */
  className: (label: number) => string
  locate: (position: number) => SampleRef
}

/** A check looks at each field as it is decoded, at a sample's fields together, or at the survey afterwards. */
export interface Check {
  kinds: FindingKind[]
  field?(scanned: ScannedField): Pick<Flag, 'kind' | 'message'> | undefined
  sample?(sample: ScannedField[]): Iterable<SampleFlag>
  dataset?(dataset: WholeDataset): Iterable<Flag>
}
