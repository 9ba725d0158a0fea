import { BatchscopeError } from '../errors/errors.js'
import { formatCount } from '../errors/wording.js'
import { bmp } from './bmp.js'
import { asBuffer } from '../runtime/memory.js'
import { hasText } from './bytes.js'
import type { ImageCodec, ImageFormat, ImageHeader } from './codec.js'
import { decodesInRegions, jpeg } from './jpeg/codec.js'
import { turnUpright, uprightSize } from './orientation.js'
import { png } from './png/codec.js'
import { pnm } from './pnm.js'
import { corrupt, unrecognised, unsupported } from './problems.js'
import type { ImageDecodeOptions, Raster } from './raster.js'
import { greyToRgb, rgbToMask } from './samples.js'
import { tiff } from './tiff/codec.js'
import { webp } from './webp.js'

/** The size past which Pillow also refuses an image. */
export const MOST_PIXELS = 178_956_970

const CODECS: readonly ImageCodec[] = [jpeg, png, webp, bmp, tiff, pnm]

export const IMAGE_EXTENSIONS = CODECS.flatMap(({ extensions }) => extensions)

/** Formats that are refused by name: the name, a signature and its offset. */
const FOREIGN_FORMATS: readonly [string, string, number][] = [
  ['GIF', 'GIF8', 0],
  ['AVIF', 'ftypavi', 4],
  ['HEIC', 'ftyphei', 4],
  ['HEIF', 'ftypmif1', 4],
  ['JPEG 2000', 'jP  ', 4],
  ['JPEG 2000', '\xff\x4f\xff\x51', 0],
  ['JPEG XL', 'JXL ', 4],
  ['JPEG XL', '\xff\x0a', 0],
  ['BigTIFF', 'II+\0', 0],
  ['BigTIFF', 'MM\0+', 0],
  ['Photoshop', '8BPS', 0],
  ['OpenEXR', 'v/1\x01', 0],
  ['DICOM', 'DICM', 128],
  ['PAM', 'P7\n', 0],
  ['PFM', 'PF\n', 0],
  ['PFM', 'Pf\n', 0],
]

/** `width` and `height` are those that `decodeImage` gives under the same EXIF policy. */
export interface ImageInfo extends ImageHeader {
  format: ImageFormat
  /** The extensions that such a file usually has, in lower case and without the dot. */
  extensions: readonly string[]
  /** The EXIF orientation from 1 (upright) to 8, whether or not the policy applies it. */
  orientation: number
}

function codecOf(bytes: Buffer): ImageCodec {
  for (const codec of CODECS) if (codec.matches(bytes)) return codec
  const foreign = FOREIGN_FORMATS.find(([, signature, offset]) => hasText(bytes, signature, offset))
  throw foreign
    ? unsupported(`The ${foreign[0]} format`)
    : unrecognised(bytes, 'a JPEG, PNG, WebP, BMP, TIFF or PPM image')
}

function checkedHeader<Header extends ImageHeader>(codec: ImageCodec<Header>, bytes: Buffer): Header {
  const header = codec.readHeader(bytes)
  const { width, height } = header
  if (!(width > 0 && height > 0)) throw corrupt(codec.format, `it claims a size of ${width}×${height}`)
  if (width * height <= MOST_PIXELS) return header
  throw new BatchscopeError(
    'LIMIT_EXCEEDED',
    `The ${codec.format} file claims ${width}×${height} pixels, and the limit is ${formatCount(MOST_PIXELS)}.\nResize or tile the image, or leave it out with dataset.exclude.`,
  )
}

/** Pillow turns a TIFF upright as it opens it, and nothing else. */
function turnsUpright({ format }: ImageCodec, exif: ImageDecodeOptions['exif']): boolean {
  return exif === 'apply' || format === 'TIFF'
}

/** Reads headers only, so it does not show that the pixels are whole. */
export function probeImage(encoded: Uint8Array, exif: ImageDecodeOptions['exif']): ImageInfo {
  const bytes = asBuffer(encoded)
  const codec = codecOf(bytes)
  const header = checkedHeader(codec, bytes)
  const orientation = codec.orientation?.(bytes, header) ?? 1
  const size = uprightSize(header, turnsUpright(codec, exif) ? orientation : 1)
  const { format, extensions } = codec
  return { format, extensions, ...size, mode: header.mode, bitDepth: header.bitDepth, orientation }
}

/** The size of an image whose regions `decodeJpegRegion` gives as `decodeImage` would. Undefined for any other. */
export function sizeForRegions(
  encoded: Uint8Array,
  options: ImageDecodeOptions,
): Pick<Raster, 'width' | 'height'> | undefined {
  const bytes = asBuffer(encoded)
  if (!jpeg.matches(bytes)) return undefined
  const header = checkedHeader(jpeg, bytes)
  const turned = options.exif === 'apply' && jpeg.orientation!(bytes, header) !== 1
  return !turned && decodesInRegions(bytes, header, options) ? header : undefined
}

/** Gives RGB as Pillow's `convert("RGB")` does, or one channel with `indices`. The content decides the format. */
export function decodeImage(encoded: Uint8Array, options: ImageDecodeOptions): Raster {
  const bytes = asBuffer(encoded)
  const codec = codecOf(bytes)
  const header = checkedHeader(codec, bytes)
  const orientation = (turnsUpright(codec, options.exif) && codec.orientation?.(bytes, header)) || 1
  // `allocate` may be called once, so it goes to the step that makes the result.
  const unturned = orientation === 1 ? options : { ...options, allocate: undefined }
  let raster = codec.decode(bytes, header, unturned)
  if (options.indices && raster.channels === 3) raster = rgbToMask(raster)
  if (!options.indices && raster.channels === 1) raster = greyToRgb(raster, unturned.allocate)
  return orientation === 1 ? raster : turnUpright(raster, orientation, options.allocate)
}
