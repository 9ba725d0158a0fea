import { hasText } from './bytes.js'
import type { ImageCodec, ImageHeader } from './codec.js'
import { decodeWithLibrary } from './library.js'
import { corrupt, tooFewPixels, truncated, unsupported } from './problems.js'
import { samplesToRaster, type StoredSamples } from './samples.js'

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

/** The file with every row there, and with a palette that gives each index as red and sets green to mark it drawn. */
function barePicture(bytes: Buffer, header: BmpHeader): Buffer {
  const { width, height, topDown, bitsAPixel, compression, masks, dataOffset } = header
  const data = bytes.subarray(dataOffset)
  const pitch = Math.ceil((width * bitsAPixel) / 32) * 4
  const inRows = compression === PLAIN || compression === BIT_FIELDS
  if (inRows && pitch * (height - 1) + Math.ceil((width * bitsAPixel) / 8) > data.length) throw tooFewPixels('BMP')
  const table = bitsAPixel > 8 ? masks : Array.from({ length: 2 ** bitsAPixel }, (_, index) => (index << 16) | 0xff00)
  const info = [40, width, topDown ? -height : height, (bitsAPixel << 16) | 1, compression, 0, 0, 0, 0, 0]
  const words = Uint32Array.of(0, 0, FILE_HEADER_BYTES + 4 * (info.length + table.length), ...info, ...table)
  // Some writers leave out the padding of the last row.
  return Buffer.concat([Buffer.from('BM'), new Uint8Array(words.buffer), data, new Uint8Array(inRows ? 3 : 0)])
}

/** The library rounds a channel of fewer than 8 bits as it stretches it, and Pillow rounds down. */
function roundDown({ values, stride }: StoredSamples, masks: number[]): void {
  masks.forEach((mask, channel) => {
    const most = mask >>> (31 - Math.clz32(mask & -mask))
    if (most >= 255) return
    for (let at = channel; at < values.length; at += stride)
      values[at] = (Math.round((values[at] * most) / 255) * 255) / most
  })
}

export const bmp: ImageCodec<BmpHeader> = {
  format: 'BMP',
  extensions: ['bmp', 'dib'],
  matches: (bytes) => hasText(bytes, 'BM'),
  readHeader,
  decode(bytes, header, options) {
    const { width, height, topDown, bitsAPixel, masks } = header
    const samples = { ...header, ...decodeWithLibrary('BMP', barePicture(bytes, header), header) }
    if (bitsAPixel > 8) {
      roundDown(samples, masks)
      return samplesToRaster({ ...samples, bitDepth: 8 }, options)
    }
    const lastRow = samples.values.subarray(3 * width * (topDown ? height - 1 : 0)).subarray(0, 3 * width)
    if (!lastRow.includes(255)) throw truncated('BMP', 'its runs end before the picture does')
    return samplesToRaster(samples, options)
  },
}
