import { hasText } from './bytes.js'
import type { ImageCodec, ImageHeader } from './codec.js'
import { corrupt, truncated, unsupported } from './problems.js'
import { allocateRaster, type ImageDecodeOptions, type Raster } from './raster.js'
import { samplesToRaster, unpackRow } from './samples.js'

interface BmpHeader extends ImageHeader {
  bitsAPixel: number
  compression: number
  topDown: boolean
  /** The bits of a pixel that hold red, green and blue. */
  masks: number[]
  palette: Uint8Array
  dataOffset: number
}

const FILE_HEADER_BYTES = 14
const OS2_HEADER_BYTES = 12
const HEADER_SIZES = [OS2_HEADER_BYTES, 40, 52, 56, 64, 108, 124]
const PLAIN = 0
const RLE8 = 1
const RLE4 = 2
const BIT_FIELDS = 3
const DEPTHS_BY_COMPRESSION: Partial<Record<number, number[]>> = {
  [PLAIN]: [1, 2, 4, 8, 16, 24, 32],
  [RLE8]: [8],
  [RLE4]: [4],
  [BIT_FIELDS]: [16, 24, 32],
}

function readHeader(bytes: Buffer): BmpHeader {
  const need = (length: number): void => {
    if (bytes.length < length) throw truncated('BMP', 'it ends inside its header')
  }
  need(FILE_HEADER_BYTES + 4)
  const headerBytes = bytes.readUInt32LE(FILE_HEADER_BYTES)
  if (!HEADER_SIZES.includes(headerBytes)) throw corrupt('BMP', `no version has a header of ${headerBytes} bytes`)
  const paletteOffset = FILE_HEADER_BYTES + headerBytes
  need(paletteOffset)
  const os2 = headerBytes === OS2_HEADER_BYTES
  const width = os2 ? bytes.readUInt16LE(18) : bytes.readInt32LE(18)
  const height = os2 ? bytes.readUInt16LE(20) : bytes.readInt32LE(22)
  const bitsAPixel = bytes.readUInt16LE(os2 ? 24 : 28)
  const compression = os2 ? PLAIN : bytes.readUInt32LE(30)
  if (!DEPTHS_BY_COMPRESSION[compression]?.includes(bitsAPixel)) {
    throw unsupported(`${bitsAPixel}-bit BMP with compression type ${compression}`)
  }
  let masks = bitsAPixel === 16 ? [0x7c00, 0x3e0, 0x1f] : [0xff0000, 0xff00, 0xff]
  if (compression === BIT_FIELDS) {
    need(66)
    masks = [54, 58, 62].map((offset) => bytes.readUInt32LE(offset))
  }
  const indexed = bitsAPixel <= 8
  const colours = indexed ? Math.min(256, (os2 ? 0 : bytes.readUInt32LE(46)) || 2 ** bitsAPixel) : 0
  const entryBytes = os2 ? 3 : 4
  const paletteEnd = paletteOffset + colours * entryBytes
  need(paletteEnd)
  const palette = new Uint8Array(colours * 3).map(
    (_, at) => bytes[paletteOffset + Math.floor(at / 3) * entryBytes + 2 - (at % 3)],
  )
  // Some writers leave the palette out of the offset.
  const statedOffset = bytes.readUInt32LE(10)
  const hasAlpha = compression === BIT_FIELDS && headerBytes >= 56 && bytes.readUInt32LE(66) !== 0
  const isGrey = colours === 256 && palette.every((level, at) => level === Math.floor(at / 3))
  return {
    width,
    height: Math.abs(height),
    mode: isGrey && bitsAPixel === 8 ? 'grey' : indexed ? 'palette' : hasAlpha ? 'RGBA' : 'RGB',
    bitDepth: bitsAPixel === 16 ? 5 : Math.min(8, bitsAPixel),
    topDown: height < 0,
    dataOffset: statedOffset <= paletteOffset ? paletteEnd : statedOffset,
    bitsAPixel,
    compression,
    masks,
    palette,
  }
}

/** Checks that the file holds every row, and gives access to them from the top. */
function rowsOf(bytes: Buffer, { width, height, bitsAPixel, topDown, dataOffset }: BmpHeader): (y: number) => Buffer {
  const pitch = Math.ceil((width * bitsAPixel) / 32) * 4
  if (dataOffset + pitch * (height - 1) + Math.ceil((width * bitsAPixel) / 8) > bytes.length) {
    throw truncated('BMP', 'it holds fewer pixels than its header claims')
  }
  return (y) => bytes.subarray(dataOffset + pitch * (topDown ? y : height - 1 - y))
}

function readIndices(bytes: Buffer, header: BmpHeader): Uint8Array {
  const { width, height, bitsAPixel } = header
  const rowAt = rowsOf(bytes, header)
  const indices = new Uint8Array(width * height)
  for (let y = 0; y < height; y++) unpackRow(rowAt(y), bitsAPixel, indices.subarray(y * width, (y + 1) * width))
  return indices
}

function expandRuns(bytes: Buffer, { width, height, topDown, compression, dataOffset }: BmpHeader): Uint8Array {
  const indices = new Uint8Array(width * height)
  let offset = dataOffset
  let [x, y] = [0, 0]
  const next = (): number => {
    if (offset >= bytes.length) throw truncated('BMP', 'its runs end before the picture does')
    return bytes[offset++]
  }
  const put = (byte: number, position: number): void => {
    const index = compression === RLE8 ? byte : position % 2 ? byte & 15 : byte >> 4
    if (x < width) indices[(topDown ? y : height - 1 - y) * width + x++] = index
  }
  while (y < height && !(y === height - 1 && x >= width)) {
    const count = next()
    const value = next()
    if (count > 0) {
      for (let position = 0; position < count; position++) put(value, position)
    } else if (value === 0) {
      ;[x, y] = [0, y + 1]
    } else if (value === 1) {
      throw truncated('BMP', 'its runs end before the picture does')
    } else if (value === 2) {
      ;[x, y] = [x + next(), y + next()]
    } else {
      for (let position = 0, byte = 0; position < value; position++) {
        if (compression === RLE8 || position % 2 === 0) byte = next()
        put(byte, position)
      }
      offset += (offset - dataOffset) % 2
    }
  }
  return indices
}

function readColours(bytes: Buffer, header: BmpHeader, { allocate }: ImageDecodeOptions): Raster {
  const { width, height, masks } = header
  const size = header.bitsAPixel / 8
  const rowAt = rowsOf(bytes, header)
  const raster = allocateRaster(header, 3, allocate)
  const { pixels } = raster
  masks.forEach((mask, channel) => {
    const shift = 31 - Math.clz32(mask & -mask)
    const most = mask >>> shift
    if (mask === 0 || (most & (most + 1)) !== 0) throw corrupt('BMP', 'a colour mask is not one run of bits')
    const isWholeByte = most === 255 && shift % 8 === 0 && shift < size * 8
    for (let y = 0, to = channel; y < height; y++) {
      const row = rowAt(y)
      for (let from = 0; from < width * size; from += size, to += 3) {
        pixels[to] = isWholeByte
          ? row[from + (shift >> 3)]
          : (((row.readUIntLE(from, size) & mask) >>> shift) * 255) / most
      }
    }
  })
  return raster
}

export const bmp: ImageCodec<BmpHeader> = {
  format: 'BMP',
  extensions: ['bmp', 'dib'],
  matches: (bytes) => hasText(bytes, 'BM'),
  readHeader,
  decode(bytes, header, options) {
    if (header.bitsAPixel > 8) return readColours(bytes, header, options)
    const values = header.compression === PLAIN ? readIndices(bytes, header) : expandRuns(bytes, header)
    return samplesToRaster({ ...header, values, stride: 1 }, options)
  },
}
