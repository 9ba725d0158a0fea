import type { DecodeConfig } from '../../dataset/options.js'
import { Encoded, isMask, type Field } from '../../dataset/sample.js'
import { imageOptions } from '../../media/field.js'
import { decodeImage } from '../../media/image.js'
import { hasEightBits, type DecodedImage, type Raster } from '../../media/raster.js'
import type { Tensor } from '../../tensor/tensor.js'
import { kernelInput } from '../../ops/kernels/memory.js'
import { finiteRange } from '../../tensor/numbers.js'
import { resizeRaster } from '../../ops/picture/resize-raster.js'
import { classLevels } from './class-colours.js'

export interface Thumbnail {
  raster: Raster
  /** The original's dtype and `[C, H, W]`, as the loader decodes it. */
  dtype: string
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

/** 16-bit grey seldom fills its range, so its darkest value is shown as black and its brightest as white. */
export function visibleLevels(image: DecodedImage): Raster {
  if (hasEightBits(image)) return image
  const [low, high] = finiteRange(image.pixels) ?? [0, 0]
  const [from, to] = low < high ? [low, high] : [0, 0xffff]
  const pixels = new Uint8Array(image.pixels.length)
  for (let at = 0; at < pixels.length; at++) pixels[at] = (255 * (image.pixels[at] - from)) / (to - from)
  return { ...image, pixels }
}

/** Class numbers are all nearly black as grey levels, so they get the colours that they have over their image. */
function colourMask({ width, height, pixels: classes }: DecodedImage): Raster {
  const palette: ArrayLike<number>[] = []
  const pixels = new Uint8Array(classes.length * 3)
  for (let at = 0; at < pixels.length; at++) {
    const id = classes[Math.floor(at / 3)]
    pixels[at] = (palette[id] ??= classLevels(id))[at % 3]
  }
  return { width, height, channels: 3, pixels }
}

/** Decodes an image as the loader does, and shrinks it, if need be, to fit a square of `side` pixels. */
export function thumbnailOf(image: Encoded | Tensor, field: Field, decode: DecodeConfig, side: number): Thumbnail {
  const decoded =
    image instanceof Encoded
      ? decodeImage(image.bytes, { ...imageOptions(field, decode), into: kernelInput })
      : tensorToRaster(image)
  const original = isMask(field, decode) && decoded.channels === 1 ? colourMask(decoded) : visibleLevels(decoded)
  const { width, height, channels } = decoded
  const scale = side / Math.max(width, height)
  const fit = (length: number): number => Math.max(1, Math.round(length * scale))
  const raster = scale < 1 ? resizeRaster(original, fit(width), fit(height)) : original
  return {
    // A view would take all the memory behind it to the next thread.
    raster: { ...raster, pixels: new Uint8Array(raster.pixels) },
    dtype: hasEightBits(decoded) ? 'uint8' : 'uint16',
    shape: image instanceof Encoded ? [channels, height, width] : image.shape,
  }
}
