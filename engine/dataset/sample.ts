import type { DType } from '../tensor/dtype.js'
import type { Scalar } from '../tensor/elements.js'
import type { Tensor } from '../tensor/tensor.js'
import type { Objects } from './objects.js'

/** One field of one sample. A `Uint8Array` is opaque bytes, and `null` is a missing value. */
export type Value = Tensor | Scalar | string | Uint8Array | null | Value[] | { [name: string]: Value }

export type Sample = Record<string, Value>

/**
 * - `image`: uint8 `[C, H, W]`, or uint16 for 16-bit grey. `audio`: float32 `[channels, frames]`. `tensor`: any other array.
 * - `label`: a class number. `number`: any other scalar, booleans included.
 * - `text`, `bytes` and `json` (nested values from a file) batch as lists.
 * - `any`: undeclared, from a user's own dataset. It is collated by what its values turn out to be.
 */
export type FieldKind = 'image' | 'audio' | 'tensor' | 'label' | 'number' | 'text' | 'bytes' | 'json' | 'any'

/** Each channel's value is (level − mean) / std, with levels from 0 to 1. */
export interface Normalisation {
  mean: number[]
  std: number[]
}

export interface Field {
  name: string
  kind: FieldKind
  /** The dtype in a batch, before transforms. A dataset that declares one keeps to it in every sample. */
  dtype: DType | 'string' | 'bytes' | null
  /** One sample's shape. A dimension that varies is null. */
  shape: (number | null)[]
  /** For labels: the name of each class number. */
  classes?: string[]
  /** For nested values: the class names of each member that holds labels, and under '' those of a plain list. */
  innerClasses?: Record<string, string[]>
  /** Whether it holds a class for each pixel of an image. Ask `isMask`, which also heeds the config. */
  mask?: boolean | 'unsure'
  /** For a mask that is saved in colour: the class id of each "R,G,B". */
  colours?: Record<string, number>
  /** For tensors with an entry for each object in an image. They follow that image's ops. */
  objects?: Objects
  /** No column holds it: an op makes it from others. */
  isMade?: true
  /** It is loaded only when `dataset.fields` lists it. */
  onRequest?: true
  /** For images: its format turns them as their EXIF asks. */
  upright?: true
  /** For images from the user's Python, which may have any dtype, no channel axis, or that axis last. */
  view?: { channelsLast?: boolean; normalisation?: Normalisation }
  /** For text that spells out a stored decimal or date, and so has that order. */
  spells?: 'decimal' | 'date'
  /** For audio: the frames in a second. */
  sampleRate?: number
}

/** A mask is read as class ids, and follows its image with nearest sampling. */
export function isMask(field: Field, decode: { indices?: readonly string[] }): boolean {
  return field.kind === 'image' && (decode.indices?.includes(field.name) ?? field.mask === true)
}

const MASK_WORD =
  /^(\w*mask|seg|segm(ap|ent|entation)?|semseg|semantic|panoptic|instance|ann|anno|annotation|label(map|id)?|trimap)s?$/

/** The words of `gtFine_labelIds.png` are gt, fine, label, ids and png. */
export function wordsOf(name: string): string[] {
  return name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g)?.map((word) => word.toLowerCase()) ?? []
}

/** Whether a field with this name, and a value for each pixel, would be taken for a mask. */
export function namedAsMask(name: string): boolean {
  const words = wordsOf(name)
  return words.some((word) => MASK_WORD.test(word)) && !words.includes('attention')
}

/** The bytes of an image or audio file. Reading and decoding are separate stages, each timed and cached apart. */
export class Encoded {
  constructor(
    readonly media: 'image' | 'audio',
    readonly bytes: Uint8Array,
    /** For an image with annotations: the size that they give it, or that they describe it as a viewer shows it. */
    readonly drawnOn?: { width: number; height: number } | 'upright',
  ) {}
}

export type RawValue = Value | Encoded
export type RawSample = Record<string, RawValue>
