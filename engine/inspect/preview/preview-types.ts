import type { SerialisedError } from '../../errors/errors.js'
import type { Raster } from '../../media/raster.js'
import type { Overlay } from '../objects/overlay-types.js'

interface Described {
  dtype: string
  shape: readonly number[]
  /** The size of the file that the value was decoded from, where there is one. */
  fileBytes?: number
}

export interface ImagePreview extends Described {
  kind: 'image'
  /** No larger than the side asked for. `shape` is the original's `[C, H, W]`. */
  raster: Raster
  overlay?: Overlay
}

export interface AudioPreview extends Described {
  kind: 'audio'
  /** The lowest and the highest sample of each stretch, in turn. */
  envelope: Float32Array
  /** Absent when the dataset holds bare samples. */
  sampleRate?: number
}

export interface TensorPreview extends Described {
  kind: 'tensor'
  /** The last axis runs across and the others down, thinned to fit the side asked for. */
  heat: { width: number; height: number; values: Float32Array }
  /** The extremes of the finite values, if there are any. */
  range?: [number, number]
  /** The top left corner of the same matrix, written out exactly. */
  corner: string[][]
  /** For a mel spectrogram. Its heat has low bands at the bottom, and leaves padding out of the range. */
  spectrogram?: {
    seconds: number
    fMin: number
    fMax: number
    /** `power` is drawn in decibels all the same, or only its peaks would show. */
    unit: 'decibels' | 'power' | 'normalized'
  }
}

/** One message of a conversation. */
export interface Turn {
  role: string
  text: string
  /** Its other members, such as the tools that it calls. */
  others: string
}

/** Anything that is shown as text. 64-bit integers are written out in full. */
export interface TextPreview {
  kind: 'number' | 'label' | 'text' | 'json' | 'bytes'
  text: string
  /** Whether `text` is only the start of the value. */
  clipped?: boolean
  /** For a list of messages. */
  conversation?: { turns: Turn[]; clipped: boolean }
  /** For a label: its class number. */
  label?: number
  /** For a mixed label: the share of each of its classes, the largest first. */
  shares?: { label: number; share: number }[]
}

export type Preview =
  | ImagePreview
  | AudioPreview
  | TensorPreview
  | TextPreview
  | { kind: 'missing' }
  | { kind: 'error'; error: SerialisedError }

export interface SamplePreview {
  index: number
  key: string
  /** One for each field asked for, in the same order. */
  values: Preview[]
}

/** Sound for playback, as 16-bit samples. */
export interface AudioClip {
  channels: Int16Array[]
  sampleRate?: number
  /** Whether the recording goes on past the end of the clip. */
  clipped: boolean
}
