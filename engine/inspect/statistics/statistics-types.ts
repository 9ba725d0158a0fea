import type { Progress } from '../../runtime/task.js'
import type { Measure, PartMeasure } from '../query/query-types.js'

/** Bar i counts the values from `edges[i]` up to, but not including, `edges[i + 1]`. */
export interface Histogram {
  edges: number[]
  counts: number[]
}

/** The finite values of one measure. `std` is the population's, like NumPy's. */
export interface Distribution {
  measure: Measure | PartMeasure
  count: number
  min: number | bigint
  max: number | bigint
  mean: number
  std: number
  /** Whether every value is a whole number. */
  whole: boolean
  histogram: Histogram
}

/** In the units of `normalize`: divided by 255 for images. */
export interface ChannelStatistics {
  mean: number[]
  std: number[]
}

/** Where the centres of boxes lie, with each image cut into `side` by `side` cells. */
export interface Positions {
  /** How many samples the counts cover so far. */
  seen: number
  side: number
  /** Row by row. */
  counts: number[]
  outside: number
}

export interface FieldStatistics {
  field: string
  /** How many samples these figures cover so far. */
  seen: number
  /** Nulls and, among numbers, NaN. */
  missing: number
  unreadable: number
  /** Infinite numbers, and NaN or infinite elements of tensors. No other figure includes them. */
  nonFinite: number
  distributions: Distribution[]
  channels?: ChannelStatistics
  positions?: Positions
  /** For text with few distinct values: each of them, the most frequent first. */
  categories?: { text: string; count: number }[]
}

export interface ClassBalance {
  field: string
  splits: string[]
  /** `counts` has an entry for each of `splits`. */
  classes: { label: number; name: string; counts: number[] }[]
}

export interface Statistics {
  balance: ClassBalance[]
  fields: FieldStatistics[]
  /** Absent once every sample of every field is counted. */
  progress?: Progress
}
