import type { Raster } from '../../../media/raster.js'
import { Generator } from '../../../sampling/generator.js'
import { resizeRaster } from '../../../ops/picture/resize-raster.js'

/** A smooth picture of random colours, the same for the same seed. */
export function blobs(seed: number, width = 96, height = 64): Raster {
  const random = new Generator(seed)
  const pixels = Uint8Array.from({ length: 6 * 6 * 3 }, () => random.below(256))
  return resizeRaster({ width: 6, height: 6, channels: 3, pixels }, width, height)
}
