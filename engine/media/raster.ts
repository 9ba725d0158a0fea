import type { DecodeConfig } from '../dataset/options.js'

export interface Size {
  width: number
  height: number
}

export interface Box extends Size {
  left: number
  top: number
}

/** A decoded image: rows from the top, channels interleaved (`[H, W, C]`), no padding between rows. */
export interface Raster<Pixels = Uint8Array> extends Size {
  channels: 1 | 3
  pixels: Pixels
}

/** Part of an image, with its place in the whole. */
export type PlacedRaster = Raster & Box

/** What a decoder gives. Only grey has 16 bits. */
export type DecodedImage = Raster<Uint8Array | Uint16Array>

export function hasEightBits(image: DecodedImage): image is Raster {
  return image.pixels instanceof Uint8Array
}

export interface ImageDecodeOptions extends Pick<DecodeConfig, 'jpeg'> {
  exif: 'ignore' | 'apply'
  /** Defaults to "keep". */
  grey16?: DecodeConfig['grey16']
  /** Gives one channel of palette indices or grey values, instead of RGB. */
  indices?: boolean
  /** Gives one channel, with the id of each pixel's "R,G,B". */
  colours?: Record<string, number>
  /**
   * Memory that the decoder may write the pixels into, to save a copy. It need not be zeroed, and the decoder is free
   * to return other memory. It is called at most once.
   */
  into?: (byteLength: number) => Uint8Array
  /** Hears of flaws that did not stop the decoding. */
  onFlaw?: (description: string) => void
}

export function allocateRaster(
  { width, height }: Size,
  channels: Raster['channels'],
  into?: ImageDecodeOptions['into'],
): Raster {
  const length = width * height * channels
  return { width, height, channels, pixels: into ? into(length).subarray(0, length) : new Uint8Array(length) }
}
