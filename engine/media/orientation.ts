import { BatchscopeError } from '../errors/errors.js'
import { hasText } from './bytes.js'
import { allocateRaster, type ImageDecodeOptions, type Raster } from './raster.js'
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

export function uprightSize(
  { width, height }: Pick<Raster, 'width' | 'height'>,
  orientation: number,
): Pick<Raster, 'width' | 'height'> {
  return orientation >= 5 ? { width: height, height: width } : { width, height }
}

export function turnUpright(stored: Raster, orientation: number, allocate?: ImageDecodeOptions['allocate']): Raster {
  const { channels, pixels } = stored
  const upright = allocateRaster(uprightSize(stored, orientation), channels, allocate)
  const fromRight = [2, 3, 7, 8].includes(orientation)
  const fromBottom = [3, 4, 6, 7].includes(orientation)
  const rowBytes = stored.width * channels
  const origin = (fromRight ? rowBytes - channels : 0) + (fromBottom ? pixels.length - rowBytes : 0)
  const across = fromRight ? -channels : channels
  const down = fromBottom ? -rowBytes : rowBytes
  const [columnStep, rowStep] = orientation >= 5 ? [down, across] : [across, down]
  const target = upright.pixels
  for (let row = 0, to = 0; row < upright.height; row++) {
    for (let column = 0, from = origin + row * rowStep; column < upright.width; column++, from += columnStep) {
      for (let channel = 0; channel < channels; channel++) target[to++] = pixels[from + channel]
    }
  }
  return upright
}
