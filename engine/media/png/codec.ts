import { hasText } from '../bytes.js'
import { SAMPLES_A_PIXEL, type ColourMode, type ImageCodec, type ImageHeader } from '../codec.js'
import { inflatePixels } from '../inflate.js'
import { decodeWithLibrary } from '../library.js'
import { readOrientation } from '../orientation.js'
import { corrupt } from '../problems.js'
import { samplesToRaster } from '../samples.js'
import { PNG_SIGNATURE, pngOf, readChunks } from './chunks.js'

interface PngHeader extends ImageHeader {
  /** The data of its header chunk. */
  fields: Buffer
}

const COLOUR_TYPE_OFFSET = 9
const ZLIB_HEADER = Uint8Array.of(0x78, 0x01)
const STORED_BLOCK_BYTES = 0xffff
const COLOUR_TYPES: Partial<Record<number, { mode: ColourMode; depths: number[] }>> = {
  0: { mode: 'grey', depths: [1, 2, 4, 8, 16] },
  2: { mode: 'RGB', depths: [8, 16] },
  3: { mode: 'palette', depths: [1, 2, 4, 8] },
  4: { mode: 'grey with alpha', depths: [8, 16] },
  6: { mode: 'RGBA', depths: [8, 16] },
}

function readHeader(bytes: Buffer): PngHeader {
  const [first] = readChunks(bytes)
  if (first?.type !== 'IHDR' || first.data.length !== 13 || !first.isIntact()) {
    throw corrupt('PNG', 'its header is damaged')
  }
  const [bitDepth, colourType, compression, filtering, interlace] = first.data.subarray(8)
  const colour = COLOUR_TYPES[colourType]
  if (!colour?.depths.includes(bitDepth)) throw corrupt('PNG', `there is no ${bitDepth}-bit colour type ${colourType}`)
  if (compression !== 0 || filtering !== 0 || interlace > 1) throw corrupt('PNG', 'its header names an unknown method')
  const size = { width: first.data.readUInt32BE(0), height: first.data.readUInt32BE(4) }
  return { ...size, mode: colour.mode, bitDepth, fields: first.data }
}

/**
 * The pixels alone, with a palette's indices passed off as grey. The library does not test the checksum of the rows,
 * so zlib inflates them, and they are handed over in Deflate's stored blocks.
 */
function barePicture({ width, height, mode, bitDepth, fields }: PngHeader, compressed: Buffer): Buffer {
  // Each row has a byte for its filter, and interlacing makes nearly twice the rows, each rounded up to a byte.
  const rows = inflatePixels('PNG', compressed, Math.ceil((width * SAMPLES_A_PIXEL[mode] * bitDepth) / 8 + 4) * height)
  const blocks: Uint8Array[] = [ZLIB_HEADER]
  for (let at = 0; at < rows.length; at += STORED_BLOCK_BYTES) {
    const block = rows.subarray(at, at + STORED_BLOCK_BYTES)
    const [isLast, size] = [at + block.length === rows.length, block.length]
    blocks.push(Uint8Array.of(Number(isLast), size, size >> 8, ~size, ~size >> 8), block)
  }
  const told = Buffer.from(fields)
  if (mode === 'palette') told[COLOUR_TYPE_OFFSET] = 0
  return pngOf(told, [...blocks, compressed.subarray(-4)])
}

export const png: ImageCodec<PngHeader> = {
  format: 'PNG',
  extensions: ['png', 'apng'],
  matches: (bytes) => hasText(bytes, PNG_SIGNATURE),
  readHeader,
  orientation(bytes) {
    let exif: Buffer | undefined
    let xmp: Buffer | undefined
    for (const { type, data } of readChunks(bytes)) {
      if (type === 'eXIf') exif = data
      if (type === 'iTXt' && hasText(data, 'XML:com.adobe.xmp\0')) xmp = data
    }
    return readOrientation(exif, xmp)
  },
  decode(bytes, header, options) {
    const parts: Buffer[] = []
    let palette: Buffer | undefined
    for (const chunk of readChunks(bytes)) {
      const { type, data } = chunk
      if (type === 'IDAT') parts.push(data)
      if (type === 'PLTE') palette = data
      if (chunk.isIntact()) continue
      if (type === 'IDAT' || type === 'PLTE') throw corrupt('PNG', `the checksum of its ${type} chunk is wrong`)
      options.onFlaw?.(`The checksum of the PNG's ${type} chunk is wrong, which other decoders may refuse.`)
    }
    if (parts.length === 0) throw corrupt('PNG', 'it holds no picture')
    if (header.mode === 'palette' && !palette) throw corrupt('PNG', 'its palette is missing')
    const file = barePicture(header, parts.length === 1 ? parts[0] : Buffer.concat(parts))
    const { values, stride } = decodeWithLibrary('PNG', file, header)
    // The library stretches samples of fewer than 8 bits by repeating them.
    if (header.bitDepth < 8) for (let at = 0; at < values.length; at++) values[at] >>= 8 - header.bitDepth
    return samplesToRaster({ ...header, values, stride, palette }, options)
  },
}
