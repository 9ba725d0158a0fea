import { roundHalfEven } from '../tensor/half.js'
import type { ImageCodec, ImageHeader } from './codec.js'
import { corrupt, truncated } from './problems.js'
import { allocateSamples, samplesToRaster, unpackRow, type StoredSamples } from './samples.js'

interface PnmHeader extends ImageHeader {
  /** Whether the samples are written as decimal text. */
  plain: boolean
  stride: number
  maximum: number
  dataOffset: number
}

const ZERO = 0x30
const COMMENT = 0x23
const TOO_SHORT = 'it holds fewer pixels than its header claims'

const isSpace = (byte: number): boolean => byte === 0x20 || (byte >= 0x09 && byte <= 0x0d)
const isDigit = (byte: number): boolean => byte >= ZERO && byte <= ZERO + 9

/** Reads decimal numbers between spaces and comments. */
class NumberScanner {
  constructor(
    private readonly bytes: Buffer,
    public offset: number,
  ) {}

  next(mostDigits = Infinity): number {
    const { bytes } = this
    for (let inComment = false; this.offset < bytes.length; this.offset++) {
      const byte = bytes[this.offset]
      inComment = byte === COMMENT || (inComment && byte !== 0x0a && byte !== 0x0d)
      if (!inComment && !isSpace(byte)) break
    }
    if (this.offset >= bytes.length) throw truncated('PNM', 'it ends where a number should be')
    if (!isDigit(bytes[this.offset])) throw corrupt('PNM', `there is no number at byte ${this.offset}`)
    let value = 0
    for (let digits = 0; digits < mostDigits && isDigit(bytes[this.offset]); digits++) {
      value = value * 10 + bytes[this.offset++] - ZERO
    }
    return value
  }
}

function readHeader(bytes: Buffer): PnmHeader {
  const kind = bytes[1] - ZERO
  const isBitmap = kind % 3 === 1
  const isColour = kind % 3 === 0
  const numbers = new NumberScanner(bytes, 2)
  const [width, height, maximum] = [numbers.next(), numbers.next(), isBitmap ? 1 : numbers.next()]
  if (maximum < 1 || maximum > 0xffff) throw corrupt('PNM', `its maximum value is ${maximum}`)
  return {
    width,
    height,
    maximum,
    mode: isColour ? 'RGB' : 'grey',
    stride: isColour ? 3 : 1,
    bitDepth: isBitmap ? 1 : maximum > 255 ? 16 : 8,
    plain: kind <= 3,
    dataOffset: numbers.offset + 1,
  }
}

function readSamples(bytes: Buffer, header: PnmHeader): StoredSamples['values'] {
  const { width, height, stride, bitDepth, plain, dataOffset, maximum } = header
  const rowSamples = width * stride
  const rowBytes = plain ? rowSamples : Math.ceil((rowSamples * bitDepth) / 8)
  if (dataOffset + rowBytes * height > bytes.length) throw truncated('PNM', TOO_SHORT)
  const values = allocateSamples(rowSamples * height, bitDepth)
  if (plain) {
    const numbers = new NumberScanner(bytes, dataOffset - 1)
    for (let at = 0; at < values.length; at++) {
      const value = numbers.next(bitDepth === 1 ? 1 : Infinity)
      if (value > maximum) throw corrupt('PNM', `the value ${value} is above its maximum of ${maximum}`)
      values[at] = value
    }
    return values
  }
  for (let y = 0; y < height; y++) {
    unpackRow(
      bytes.subarray(dataOffset + y * rowBytes),
      bitDepth,
      values.subarray(y * rowSamples, (y + 1) * rowSamples),
    )
  }
  return values
}

/** PBM, PGM and PPM, binary or plain. */
export const pnm: ImageCodec<PnmHeader> = {
  format: 'PNM',
  extensions: ['ppm', 'pgm', 'pbm', 'pnm'],
  matches: (bytes) => /^P[1-6][\s#]/.test(bytes.toString('latin1', 0, 3)),
  readHeader,
  decode(bytes, header, options) {
    const { maximum, mode } = header
    const values = readSamples(bytes, header)
    // In a bitmap, 1 is black.
    if (header.bitDepth === 1) return samplesToRaster({ ...header, values: values.map((bit) => 1 - bit) }, options)
    // Pillow stretches colour to 8 bits, and deep grey to 16.
    const bitDepth = mode === 'RGB' ? 8 : header.bitDepth
    const full = 2 ** bitDepth - 1
    const stretch = (value: number): number => Math.min(full, roundHalfEven((value / maximum) * full))
    return samplesToRaster({ ...header, bitDepth, values: maximum === full ? values : values.map(stretch) }, options)
  },
}
