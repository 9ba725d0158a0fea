import type { LengthSummary } from '../../inspect/text/lengths.js'

/** One sample's tokens. */
export interface TokenRun {
  index: number
  key: string
  ids: number[]
  /** Each token's text. Where several make one character, the last has it. */
  pieces: string[]
  isSpecial: boolean[]
  /** Absent where the batch has no labels. */
  isTrained?: boolean[]
  /** How many tokens `maxLength` cut off, and how many of those that are left come before them. */
  cut: number
  cutAt: number
}

/** One row of a batch: its samples, and how many places of padding lie before and after them. */
export interface TokenRow {
  row: number
  samples: TokenRun[]
  padding: [before: number, after: number]
  /** The padding's text. */
  pad: string
}

export interface TokenPage {
  rows: TokenRow[]
  total: number
  perPage: number
  /** The places in a row. */
  width: number
}

export interface TokenLengths extends LengthSummary {
  /** How many samples were tokenised. They are spread evenly over the split. */
  counted: number
  total: number
}

/** An entry of a batch that holds a model's ids. */
export interface TokenField {
  name: string
  /** The field that it is made from. */
  source: string
}
