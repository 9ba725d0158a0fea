import { rethrowUnlessSampleFault } from '../../errors/errors.js'
import { decodeImage } from '../../media/image.js'
import { cutJpeg } from '../../media/jpeg/cut.js'
import type { Box, ImageDecodeOptions, PlacedRaster, Raster, Size } from '../../media/raster.js'
import { findIndex, keepIndex, type CropIndexes } from './crop-indexes.js'

/** Cutting has a cost of its own, which a small file or a large region does not repay. */
const LEAST_BYTES = 4096
const MOST_SHARE = 0.85

function placed(bytes: Uint8Array, options: ImageDecodeOptions, left: number, top: number): PlacedRaster {
  const { width, height, channels, pixels } = decodeImage(bytes, options) as Raster
  return { width, height, left, top, channels, pixels }
}

/** Pixels that cover `region` of a JPEG for which `sizeForRegions` gave `size`. Errors are those of the whole image. */
export function decodeCrop(
  bytes: Uint8Array,
  size: Size,
  region: Box,
  options: ImageDecodeOptions,
  indexes: CropIndexes,
  sample: number,
): PlacedRaster {
  if (bytes.length >= LEAST_BYTES && region.width * region.height <= MOST_SHARE * size.width * size.height) {
    const cut = cutJpeg(bytes, size, region, indexes.indexRoom, findIndex(indexes, sample))
    if (cut?.index) keepIndex(indexes, sample, cut.index)
    try {
      if (cut) return placed(cut.bytes, options, cut.left, cut.top)
    } catch (error) {
      rethrowUnlessSampleFault(error)
    }
  }
  return placed(bytes, options, 0, 0)
}

/** Moves a part to its place in `whole`, at whose start it lies. The other pixels are left as they happen to be. */
export function spreadOut({ left, top, width, height }: Box, size: Size, whole: Uint8Array): PlacedRaster {
  for (let row = height - 1; row >= 0; row--) {
    whole.copyWithin(3 * ((top + row) * size.width + left), 3 * row * width, 3 * (row + 1) * width)
  }
  return { width: size.width, height: size.height, left: 0, top: 0, channels: 3, pixels: whole }
}
