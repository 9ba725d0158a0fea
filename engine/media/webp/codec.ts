import { hasText } from '../bytes.js'
import type { ImageCodec, ImageHeader } from '../codec.js'
import { decodeWithLibrary } from '../library.js'
import { readOrientation } from '../orientation.js'
import { corrupt, truncated, unsupported } from '../problems.js'
import { allocateRaster } from '../raster.js'
import { samplesToRaster } from '../samples.js'
import { decodeWithLibwebp } from './libwebp.js'

interface WebpHeader extends ImageHeader {
  /** The first chunk of each type. */
  chunks: Map<string, Buffer>
}

const HAS_ALPHA = 0x10
const FRAME_HEADER_BYTES = 16

function readChunks(body: Buffer): Map<string, Buffer> {
  const chunks = new Map<string, Buffer>()
  for (let offset = 0; offset + 8 <= body.length;) {
    const type = body.toString('latin1', offset, offset + 4)
    const length = body.readUInt32LE(offset + 4)
    if (offset + 8 + length > body.length) throw truncated('WebP', 'a chunk runs past its end')
    if (!chunks.has(type)) chunks.set(type, body.subarray(offset + 8, offset + 8 + length))
    offset += 8 + length + (length % 2)
  }
  return chunks
}

function readPicture(chunks: Map<string, Buffer>): { width: number; height: number; alpha: boolean } {
  const lossless = chunks.get('VP8L')
  if (lossless && lossless.length >= 5) {
    const bits = lossless.readUInt32LE(1)
    return { width: (bits & 0x3fff) + 1, height: ((bits >> 14) & 0x3fff) + 1, alpha: ((bits >> 28) & 1) === 1 }
  }
  const lossy = chunks.get('VP8 ')
  if (!lossy || lossy.length < 10) throw corrupt('WebP', 'it holds no picture')
  return { width: lossy.readUInt16LE(6) & 0x3fff, height: lossy.readUInt16LE(8) & 0x3fff, alpha: false }
}

function readHeader(bytes: Buffer): WebpHeader {
  const end = 8 + bytes.readUInt32LE(4)
  if (end > bytes.length) throw truncated('WebP', `it claims ${end} bytes and holds ${bytes.length}`)
  const outer = readChunks(bytes.subarray(12, end))
  // Of an animation, Pillow shows the first frame.
  const frame = outer.get('ANMF')
  const chunks = frame ? new Map([...outer, ...readChunks(frame.subarray(FRAME_HEADER_BYTES))]) : outer
  const { width, height, alpha } = readPicture(chunks)
  const canvas = chunks.get('VP8X')
  if (
    canvas &&
    (canvas.length < 10 || canvas.readUIntLE(4, 3) + 1 !== width || canvas.readUIntLE(7, 3) + 1 !== height)
  ) {
    throw frame
      ? unsupported('Animated WebP whose first frame does not fill it')
      : corrupt('WebP', 'its picture and its canvas differ in size')
  }
  return { width, height, chunks, bitDepth: 8, mode: alpha || (canvas?.[0] ?? 0) & HAS_ALPHA ? 'RGBA' : 'RGB' }
}

/** A file of the colour data alone, so that the native decoder meets only the size that was checked. */
function barePicture({ chunks }: WebpHeader): Buffer {
  const type = chunks.has('VP8L') ? 'VP8L' : 'VP8 '
  const data = chunks.get(type)!
  const file = Buffer.alloc(20 + data.length + (data.length % 2))
  file.write(`RIFF....WEBP${type}`, 'latin1')
  file.writeUInt32LE(file.length - 8, 4)
  file.writeUInt32LE(data.length, 16)
  file.set(data, 20)
  return file
}

/**
 * libwebp is faster, but passes over some damage in lossless data, and over the bit after a lossy frame's size that
 * names an unknown colour space. The other decoder judges those files, so every system loads the same ones.
 */
function suitsLibwebp({ chunks }: WebpHeader): boolean {
  return !chunks.has('VP8L') && chunks.get('VP8 ')![10] < 0x80
}

export const webp: ImageCodec<WebpHeader> = {
  format: 'WebP',
  extensions: ['webp'],
  matches: (bytes) => hasText(bytes, 'RIFF') && hasText(bytes, 'WEBP', 8),
  readHeader,
  orientation: (_, { chunks }) => readOrientation(chunks.get('EXIF'), chunks.get('XMP ')),
  decode(_, header, options) {
    const file = barePicture(header)
    const raster = suitsLibwebp(header) ? allocateRaster(header, 3, options.into) : undefined
    if (raster && decodeWithLibwebp(file, raster)) return raster
    const into = raster ? () => raster.pixels : options.into
    return samplesToRaster({ ...header, ...decodeWithLibrary('WebP', file, header) }, { ...options, into })
  },
}
