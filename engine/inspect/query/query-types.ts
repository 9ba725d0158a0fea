/** A number that each sample has in one field. `length` counts characters, bytes, items, frames or steps. */
export type Measure = 'value' | 'width' | 'height' | 'length' | 'seconds'

/** A number that a sample has many of: each pixel or tensor element, or the size of each box. */
export type PartMeasure = 'elements' | 'size'

export interface RangeFilter {
  kind: 'range'
  field: string
  /** A `PartMeasure` keeps the samples with at least one part in the range. */
  measure: Measure | PartMeasure
  min?: number | bigint
  max?: number | bigint
  /** Leaves out `max` itself, as a histogram's bar does. */
  open?: boolean
}

export interface TextFilter {
  kind: 'text'
  /** When absent: the file's path, and every field of text, numbers, labels or nested values. */
  field?: string
  text: string
  /** Matches the whole value. Otherwise any part of it, in either case. */
  exact?: boolean
}

/** A range of text, in the order that its field sorts in. It is exact for decimals and dates. */
export interface BetweenFilter {
  kind: 'between'
  field: string
  from?: string
  to?: string
}

export type Filter =
  | RangeFilter
  | TextFilter
  | BetweenFilter
  | { kind: 'class'; field: string; labels: number[] }
  | { kind: 'missing'; field: string }

export interface Sort {
  field: string
  /** When absent, the field is sorted as text. */
  measure?: Measure
  descending: boolean
}

/** The samples that pass every filter. Ties stay in index order, and missing values come last. */
export interface Query {
  filters: Filter[]
  sort?: Sort
}
