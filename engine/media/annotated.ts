import type { Encoded } from '../dataset/sample.js'
import { BatchscopeError } from '../errors/errors.js'
import { probeImage, type ImageInfo } from './image.js'
import type { ImageDecodeOptions, Size } from './raster.js'

export function sameSize(a: Size, b: Size): boolean {
  return a.width === b.width && a.height === b.height
}

/** Whether the image would have that size only if its EXIF orientation were treated the other way. */
export function isTransposed({ width, height, orientation }: ImageInfo, size: Size): boolean {
  return orientation > 4 && width !== height && sameSize({ width: height, height: width }, size)
}

/** How the image, as it is decoded, is turned against its annotations. Undefined if nothing shows that it is. */
export function rotationConflict(image: ImageInfo, drawnOn: Encoded['drawnOn']): string | undefined {
  if (!drawnOn) return undefined
  if (!(drawnOn === 'upright' ? image.orientation > 1 && !image.turned : isTransposed(image, drawnOn))) return undefined
  const [given, wanted] = image.turned ? ['upright', 'as it is stored'] : ['as it is stored', 'upright']
  return `The image has EXIF orientation ${image.orientation} and is loaded ${given}, but its annotations describe it ${wanted}.`
}

/** The size of an image whose annotations are scaled to it. It is the declared one where only EXIF sets them apart. */
export function sizeToScaleTo(file: Uint8Array, declared: Size): Size {
  const image = probeImage(file, 'ignore')
  return isTransposed(image, declared) ? declared : { width: image.width, height: image.height }
}

/** What shows that a box is not in pixels of an image of this size, if anything does. */
export function scaleFault([left, top, right, bottom]: Iterable<number>, { width, height }: Size): string | undefined {
  if (right <= left || bottom <= top) return undefined
  const image = `its ${width}×${height} image`
  if (Math.max(right, bottom) <= 1.01 && Math.min(left, top) > -1 && right - left + bottom - top !== 2)
    return `lies within one pixel of ${image}, as if it were given in shares of that`
  return right - left > 2 * width && bottom - top > 2 * height ? `is far larger than ${image}` : undefined
}

/** Refuses an image whose objects would lie in the wrong places. */
export function checkRotation({ bytes, drawnOn }: Encoded, exif: ImageDecodeOptions['exif']): void {
  if (!drawnOn) return
  const image = probeImage(bytes, exif)
  const conflict = rotationConflict(image, drawnOn)
  if (!conflict) return
  const fix = `Set "decode.exif" to "${image.turned ? 'ignore' : 'apply'}". If other images need the opposite, exclude this one or save it anew.`
  throw new BatchscopeError('SHAPE_INVALID', `${conflict}\n${fix}`)
}
