import { namedAsMask, wordsOf, type Field } from '../dataset/sample.js'
import { decodeImage, type ImageInfo } from './image.js'
import type { DecodedImage } from './raster.js'

const PICTURE_WORD = /^(image|img|photo|picture|pixel|rgb|frame|thumb|thumbnail|left|right|depth|disparity|jpe?g)s?$/
/** A picture has more values than this, and a mask rarely does. */
const MOST_CLASSES_SHOWN = 64

/** What one file shows of whether it is a mask. */
export interface Look {
  palette: boolean
  /** Its channels differ, and no palette numbers its colours. */
  coloured: boolean
  /** It is lossless, and has a few values that each cover many pixels. */
  classLike: boolean
}

function namedAsPicture(name: string): boolean {
  return !namedAsMask(name) && wordsOf(name).some((word) => PICTURE_WORD.test(word))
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
  const few = count <= Math.min(MOST_CLASSES_SHOWN, Math.max(2, (width * height) / 2))
  return { palette, coloured, classLike: few && format !== 'JPEG' }
}

/** What a field's name and files say, when it lies beside a picture or is named as a mask. */
function verdictOf(name: string, looks: Look[]): Field['mask'] {
  const coloured = looks.some((look) => look.coloured)
  const classLike = looks.length > 0 && looks.every((look) => look.classLike)
  if (namedAsMask(name)) return !coloured || classLike ? true : 'unsure'
  if (coloured) return undefined
  // Grey of many levels is a measurement or a photo, but a palette of many colours may be either.
  return classLike ? true : looks.length > 0 && looks.every(({ palette }) => palette) ? 'unsure' : undefined
}

/** The masks among a dataset's image fields, and the fields that may be. A field that was not looked at has no looks. */
export function findMasks(fields: ReadonlyMap<string, Look[]>): Map<string, Field['mask']> {
  const verdicts = [...fields].map(([name, looks]) => [name, verdictOf(name, looks)] as const)
  // Without a picture to belong to, only its name makes a mask.
  const hasPicture = verdicts.some(([, verdict]) => verdict === undefined)
  return new Map(verdicts.filter(([name, verdict]) => hasPicture || (namedAsMask(name) && verdict === true)))
}
