import { BatchscopeError } from '../errors/errors.js'
import { hasText } from './bytes.js'
import { allocateRaster, hasEightBits, type DecodedImage, type ImageDecodeOptions, type Size } from './raster.js'
import { isTiff, TiffDirectory } from './tiff/directory.js'

const ORIENTATION_TAG = 274
export const EXIF_PREFIX = 'Exif\0\0'

function exifOrientation(exif: Buffer): number | undefined {
  const tiff = hasText(exif, EXIF_PREFIX) ? exif.subarray(EXIF_PREFIX.length) : exif
  try {
    return isTiff(tiff) ? new TiffDirectory(tiff).values(ORIENTATION_TAG)[0] : undefined
  } catch (error) {
    // Damaged EXIF is common, and says nothing about the pixels.
    if (error instanceof BatchscopeError) return undefined
    throw error
  }
}

/** The orientation from 1 to 8. As in Pillow, XMP is asked where EXIF is silent. */
export function readOrientation(exif: Buffer | undefined, xmp?: Buffer): number {
  const orientation =
    (exif && exifOrientation(exif)) ?? Number(xmp?.toString('latin1').match(/tiff:Orientation(?:="|>)(\d)/)?.[1])
  return orientation >= 1 && orientation <= 8 ? orientation : 1
}

export function uprightSize({ width, height }: Size, orientation: number): Size {
  return orientation >= 5 ? { width: height, height: width } : { width, height }
}

export function turnUpright(
  stored: DecodedImage,
  orientation: number,
  into?: ImageDecodeOptions['into'],
): DecodedImage {
  const { channels, pixels } = stored
  const size = uprightSize(stored, orientation)
  const upright = hasEightBits(stored)
    ? allocateRaster(size, channels, into)
    : { ...size, channels, pixels: new Uint16Array(pixels.length) }
  const fromRight = [2, 3, 7, 8].includes(orientation)
  const fromBottom = [3, 4, 6, 7].includes(orientation)
  const rowLength = stored.width * channels
  const origin = (fromRight ? rowLength - channels : 0) + (fromBottom ? pixels.length - rowLength : 0)
  const across = fromRight ? -channels : channels
  const down = fromBottom ? -rowLength : rowLength
  const [columnStep, rowStep] = orientation >= 5 ? [down, across] : [across, down]
  const target = upright.pixels
  for (let row = 0, to = 0; row < upright.height; row++) {
    for (let column = 0, from = origin + row * rowStep; column < upright.width; column++, from += columnStep) {
      for (let channel = 0; channel < channels; channel++) target[to++] = pixels[from + channel]
    }
  }
  return upright
}
