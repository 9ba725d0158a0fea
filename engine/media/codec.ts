import type { DecodedImage, ImageDecodeOptions } from './raster.js'

export type ImageFormat = 'JPEG' | 'PNG' | 'WebP' | 'GIF' | 'BMP' | 'TIFF' | 'PNM'

export type ColourMode = 'RGB' | 'RGBA' | 'grey' | 'grey with alpha' | 'palette' | 'CMYK'

export const SAMPLES_A_PIXEL: Record<ColourMode, number> = {
  grey: 1,
  'grey with alpha': 2,
  palette: 1,
  RGB: 3,
  RGBA: 4,
  CMYK: 4,
}

/** An image as it is stored, before any turning. */
export interface ImageHeader {
  width: number
  height: number
  mode: ColourMode
  /** Bits for each channel, or for each palette index. */
  bitDepth: number
}

/** One image format. Each method throws a coded error on bad input. */
export interface ImageCodec<Header extends ImageHeader = ImageHeader> {
  format: ImageFormat
  /** In lower case, without the dot. */
  extensions: readonly string[]
  matches(bytes: Buffer): boolean
  readHeader(bytes: Buffer): Header
  /** The EXIF orientation, from 1 to 8. */
  orientation?(bytes: Buffer, header: Header): number
  /** The most memory that decoding takes for each pixel, where that is less than for a lossless format. */
  bytesAPixel?(header: Header): number
  /** Called once the size is known to be within the limit. A grey image may be returned as one channel. */
  decode(bytes: Buffer, header: Header, options: ImageDecodeOptions): DecodedImage
}
