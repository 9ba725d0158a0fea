import type { DecodeConfig } from '../config/dataset.js'
import { Encoded } from '../dataset/sample.js'
import { decodeImage } from '../media/image.js'
import type { Raster } from '../media/raster.js'
import type { Tensor } from '../tensor/tensor.js'
import { resizeRaster } from '../transforms/resize-raster.js'

export interface Thumbnail {
  raster: Raster
  /** The original's `[C, H, W]`, as the loader decodes it. */
  shape: readonly number[]
}

/** Interleaves a uint8 `[C, H, W]` tensor. Of a number of channels other than 1 or 3, it keeps the grey or RGB part. */
export function tensorToRaster({ shape, bytes }: Tensor): Raster {
  const [height, width] = shape.slice(-2)
  const plane = height * width
  const channels = bytes.length >= 3 * plane ? 3 : 1
  const pixels = new Uint8Array(plane * channels)
  for (let channel = 0; channel < channels; channel++) {
    for (let at = 0; at < plane; at++) pixels[at * channels + channel] = bytes[channel * plane + at]
  }
  return { width, height, channels, pixels }
}

/** An image field's pixels, under the same settings as the loader's. */
export function rasterOf(image: Encoded | Tensor, field: string, { jpeg, exif, indices }: DecodeConfig): Raster {
  if (!(image instanceof Encoded)) return tensorToRaster(image)
  return decodeImage(image.bytes, { jpeg, exif, indices: indices?.includes(field) })
}

/** Shrinks an image to fit a square of `side` pixels. A smaller one is left as it is. */
export function thumbnailOf(image: Encoded | Tensor, field: string, decode: DecodeConfig, side: number): Thumbnail {
  const original = rasterOf(image, field, decode)
  const { width, height, channels } = original
  const scale = side / Math.max(width, height)
  const fit = (length: number): number => Math.max(1, Math.round(length * scale))
  const raster = scale < 1 ? resizeRaster(original, fit(width), fit(height)) : original
  return {
    // A view would take all the memory behind it to the next thread.
    raster: { ...raster, pixels: new Uint8Array(raster.pixels) },
    shape: image instanceof Encoded ? [channels, height, width] : image.shape,
  }
}
