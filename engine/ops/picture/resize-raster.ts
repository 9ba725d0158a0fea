import type { Raster } from '../../media/raster.js'
import { Picture } from './picture.js'

/** An antialiased bilinear resize, into memory of its own. */
export function resizeRaster(raster: Raster, width: number, height: number): Raster {
  const { channels } = raster
  const planes = Picture.fromRaster(raster).withStep({ kind: 'resize', width, height, filter: 'bilinear' }).lend().bytes
  const area = width * height
  const pixels = new Uint8Array(area * channels)
  for (let channel = 0; channel < channels; channel++) {
    for (let at = 0; at < area; at++) pixels[at * channels + channel] = planes[channel * area + at]
  }
  return { width, height, channels, pixels }
}
