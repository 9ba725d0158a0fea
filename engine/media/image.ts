import { BatchscopeError } from '../errors/errors.js'
import { formatBytes, formatCount } from '../errors/wording.js'
import { bmp } from './bmp.js'
import { asBuffer, threadMemory } from '../runtime/memory.js'
import { collectGarbage } from '../runtime/reclaim.js'
import { hasText } from './bytes.js'
import { SAMPLES_A_PIXEL, type ImageCodec, type ImageFormat, type ImageHeader } from './codec.js'
import { coloursToMask } from './colour-masks.js'
import { gif } from './gif.js'
import { decodesInRegions, jpeg } from './jpeg/codec.js'
import { turnUpright, uprightSize } from './orientation.js'
import { png } from './png/codec.js'
import { pnm } from './pnm.js'
import { corrupt, tooLarge, unrecognised, unsupported } from './problems.js'
import { hasEightBits, type DecodedImage, type ImageDecodeOptions, type Size } from './raster.js'
import { greyToRgb, rgbToMask } from './samples.js'
import { tiff } from './tiff/codec.js'
import { webp } from './webp/codec.js'

/** The size past which Pillow also refuses an image. */
export const MOST_PIXELS = 178_956_970

/** What every thread is taken to have, which spares ordinary photos the question. */
const ALWAYS_AFFORDABLE_BYTES = 16 * 2 ** 20
/** The rest of a thread's memory is for the thread itself, and its part of the process. */
const IMAGE_SHARE = 2 / 3

const CODECS: readonly ImageCodec[] = [jpeg, png, webp, bmp, tiff, pnm, gif]

export const IMAGE_EXTENSIONS = CODECS.flatMap(({ extensions }) => extensions)

/** Formats that are refused by name: the name, a signature and its offset. */
const FOREIGN_FORMATS: readonly [string, string, number][] = [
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
  /** Whether it does. */
  turned: boolean
}

function codecOf(bytes: Buffer): ImageCodec {
  for (const codec of CODECS) if (codec.matches(bytes)) return codec
  const foreign = FOREIGN_FORMATS.find(([, signature, offset]) => hasText(bytes, signature, offset))
  throw foreign
    ? unsupported(`The ${foreign[0]} format`)
    : unrecognised(bytes, 'a JPEG, PNG, WebP, GIF, BMP, TIFF or PPM image')
}

function checkedHeader<Header extends ImageHeader>(codec: ImageCodec<Header>, bytes: Buffer): Header {
  const header = codec.readHeader(bytes)
  const { width, height } = header
  if (!(width > 0 && height > 0)) throw corrupt(codec.format, `it claims a size of ${width}×${height}`)
  if (width * height <= MOST_PIXELS) return header
  throw tooLarge(codec.format, header, `the limit is ${formatCount(MOST_PIXELS)}`)
}

/** The factors are measured: a lossless file's samples are copied several times, and the last image's linger. */
function makeRoom(codec: ImageCodec, header: ImageHeader): void {
  const { width, height, mode, bitDepth } = header
  const stored = SAMPLES_A_PIXEL[mode] * Math.ceil(bitDepth / 8)
  const needed = width * height * (codec.bytesAPixel?.(header) ?? 6 * stored + 5)
  if (needed < ALWAYS_AFFORDABLE_BYTES) return
  const room = threadMemory() * IMAGE_SHARE
  // The buffers of the last few images may still wait to be freed.
  if (needed <= room) return needed > room / 4 ? collectGarbage() : undefined
  throw new BatchscopeError(
    'MEMORY_LIMIT',
    `Decoding its ${width}×${height} pixels takes ${formatBytes(needed)} of memory, and each thread may take ${formatBytes(room)}.\n` +
      'Lower "workers", give the process more memory, or resize or tile the image.',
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
  const turned = turnsUpright(codec, exif)
  const size = uprightSize(header, turned ? orientation : 1)
  const { format, extensions } = codec
  return { format, extensions, ...size, mode: header.mode, bitDepth: header.bitDepth, orientation, turned }
}

/** The size of an image from which `cutJpeg` may be asked for a region. Undefined for any other. */
export function sizeForRegions(encoded: Uint8Array, { exif, indices }: ImageDecodeOptions): Size | undefined {
  const bytes = asBuffer(encoded)
  if (indices || !jpeg.matches(bytes)) return undefined
  const header = checkedHeader(jpeg, bytes)
  const turned = exif === 'apply' && jpeg.orientation!(bytes, header) !== 1
  return !turned && decodesInRegions(header) ? header : undefined
}

/**
 * Gives RGB as Pillow's `convert("RGB")` does, or one channel for 16-bit grey and with `indices`. The content decides
 * the format.
 */
export function decodeImage(encoded: Uint8Array, options: ImageDecodeOptions): DecodedImage {
  const { colours, exif, onFlaw } = options
  if (colours) return coloursToMask(decodeImage(encoded, { jpeg: 'exact', exif, onFlaw }), colours)
  const bytes = asBuffer(encoded)
  const codec = codecOf(bytes)
  const header = checkedHeader(codec, bytes)
  makeRoom(codec, header)
  const orientation = (turnsUpright(codec, exif) && codec.orientation?.(bytes, header)) || 1
  // `into` goes to the step that makes the result.
  const first = orientation === 1 && !options.indices ? options : { ...options, into: undefined }
  let image = codec.decode(bytes, header, first)
  if (hasEightBits(image) && image.channels !== (options.indices ? 1 : 3)) {
    image = options.indices ? rgbToMask(image) : greyToRgb(image, first.into)
  }
  return orientation === 1 ? image : turnUpright(image, orientation, options.into)
}
