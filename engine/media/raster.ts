import type { DecodeConfig } from '../dataset/options.js'

/** A decoded image: rows from the top, channels interleaved (`[H, W, C]`), no padding between rows. */
export interface Raster {
  width: number
  height: number
  channels: 1 | 3
  pixels: Uint8Array
}

export interface Box {
  left: number
  top: number
  width: number
  height: number
}

/** Part of an image, with its place in the whole. */
export type PlacedRaster = Raster & Box

export interface ImageDecodeOptions extends Pick<DecodeConfig, 'jpeg' | 'exif'> {
  /** Gives one channel of palette indices or grey values, instead of RGB. */
  indices?: boolean
  /**
   * Memory that the decoder may write the pixels into, to save a copy. It is called at most once, need not be
   * zeroed, and the decoder is free to return other memory.
   */
  allocate?: (byteLength: number) => Uint8Array
  /** Hears of flaws that did not stop the decoding. */
  onFlaw?: (description: string) => void
}

export function allocateRaster(
  { width, height }: Pick<Raster, 'width' | 'height'>,
  channels: Raster['channels'],
  allocate?: ImageDecodeOptions['allocate'],
): Raster {
  const length = width * height * channels
  return { width, height, channels, pixels: allocate ? allocate(length).subarray(0, length) : new Uint8Array(length) }
}
