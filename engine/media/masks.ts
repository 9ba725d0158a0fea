import { namedAsMask, wordsOf, type Field } from '../dataset/sample.js'
import { decodeImage, type ImageInfo } from './image.js'
import type { DecodedImage } from './raster.js'

const PICTURE_WORD = /^(image|img|photo|picture|pixel|rgb|frame|thumb|thumbnail|left|right|depth|disparity|jpe?g)s?$/
/** A picture has more values than this, and a mask rarely does. */
const MOST_CLASSES_SHOWN = 64

/** What one file shows of whether it is a mask. */
export interface Look {
  area: number
  palette: boolean
  /** Its channels differ, and no palette numbers its colours. */
  coloured: boolean
  /** It is lossless, and has a few values that each cover many pixels. */
  classLike: boolean
  /** It has more than one value, which a resize could blend. */
  varied: boolean
}

function namedAsPicture(name: string): boolean {
  const words = wordsOf(name)
  // Ground truth is a mask in one task and a photo in another, so only its pixels can tell.
  return !namedAsMask(name) && !words.includes('gt') && words.some((word) => PICTURE_WORD.test(word))
}

/** Whether the field's pixels are worth a look. A sample's only image is a picture, unless it is named otherwise. */
export function mayBeMask({ name, kind, mask }: Field, fields: readonly Field[]): boolean {
  const beside = fields.some((other) => other.kind === 'image' && other.name !== name)
  return kind === 'image' && (mask === true || namedAsMask(name) || (beside && !namedAsPicture(name)))
}

/** Stops counting once there are too many for a mask. */
function valuesOf({ pixels, channels }: DecodedImage): { count: number; coloured: boolean } {
  const values = new Set<number>()
  let coloured = false
  for (let at = 0, last = -1; at < pixels.length; at += channels) {
    const value = channels === 1 ? pixels[at] : (pixels[at] << 16) | (pixels[at + 1] << 8) | pixels[at + 2]
    if (value === last) continue
    last = value
    coloured ||= channels === 3 && value !== pixels[at] * 0x010101
    if (values.size <= MOST_CLASSES_SHOWN) values.add(value)
    else if (coloured || channels === 1) break
  }
  return { count: values.size, coloured }
}

export function lookOf(bytes: Uint8Array, { format, mode, width, height }: ImageInfo): Look {
  const palette = mode === 'palette'
  const indices = palette || mode === 'grey'
  const { count, coloured } = valuesOf(decodeImage(bytes, { jpeg: 'exact', exif: 'ignore', indices }))
  const area = width * height
  const few = count <= MOST_CLASSES_SHOWN && (palette || count <= area / 2)
  return { area, palette, coloured, varied: count > 1, classLike: few && format !== 'JPEG' }
}

/** Some files of one image field. Only a field that may be a mask has looks. */
export interface Evidence {
  images: ImageInfo[]
  looks: Look[]
}

function verdictOf(name: string, looks: Look[], others: ImageInfo[]): Field['mask'] {
  const all = (test: (look: Look) => boolean): boolean => looks.length > 0 && looks.every(test)
  const coloured = looks.some((look) => look.coloured)
  const classLike = all((look) => look.classLike)
  if (namedAsMask(name)) return !coloured || classLike ? true : 'unsure'
  const fits = all(({ area }) => others.some(({ width, height }) => width * height === area))
  if (classLike && fits && !coloured) return true
  if (classLike && looks.some(({ varied }) => varied)) return 'unsure'
  if (coloured) return undefined
  // Other grey is a measurement or a photo, and loses nothing as a picture. A palette would lose its indices.
  return all(({ palette }) => palette) ? 'unsure' : undefined
}

/** The masks among a dataset's image fields, and the fields that may be. */
export function findMasks(fields: ReadonlyMap<string, Evidence>): Map<string, Field['mask']> {
  const verdicts = [...fields].map(([name, { looks }]) => {
    const others = [...fields].flatMap(([other, { images }]) => (other === name ? [] : images))
    return [name, verdictOf(name, looks, others)] as const
  })
  // Without a picture to belong to, only its name makes a mask.
  const hasPicture = verdicts.some(([, verdict]) => verdict === undefined)
  return new Map(verdicts.filter(([name, verdict]) => hasPicture || (namedAsMask(name) && verdict === true)))
}
