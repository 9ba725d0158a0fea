import { crc32 } from 'node:zlib'
import { decodeImage } from '../../media/image.js'
import type { Box, DecodedImage, ImageDecodeOptions, Size } from '../../media/raster.js'
import { sharedArray } from '../../runtime/memory.js'

/** In a longer dataset samples share entries, which costs only speed. */
const MOST_ENTRIES = 2 ** 23

/** For each sample of one field, the checksum of its JPEG when that last proved sound, or 0. All workers share it. */
export type SoundChecksums = Uint32Array

/** With room for no samples, nothing is ever taken as sound. */
export function createSoundChecksums(samples: number): SoundChecksums {
  return sharedArray(Uint32Array, Math.min(samples, MOST_ENTRIES))
}

/**
 * Decodes only what a crop needs. Damage anywhere in a JPEG may show only at its end, so the rows below the crop are
 * left out only once these same bytes have been decoded to the end.
 */
export function decodeCrop(
  bytes: Uint8Array,
  { width, height }: Size,
  options: ImageDecodeOptions & { region: Box },
  sound: SoundChecksums,
  index: number,
): DecodedImage {
  const crop = options.region
  if (crop.width === width && crop.height === height) return decodeImage(bytes, { ...options, region: undefined })
  const entry = index % sound.length
  const checksum = crc32(bytes) || 1
  const region = sound[entry] === checksum ? crop : { ...crop, height: height - crop.top }
  const image = decodeImage(bytes, { ...options, region })
  // An irregular file is decoded whole, by another decoder, and must be every time.
  if (image.top !== undefined) sound[entry] = checksum
  return image
}
