import { roundHalfEven } from '../tensor/half.js'
import type { ImageCodec, ImageHeader } from './codec.js'
import { decodeWithLibrary } from './library.js'
import { corrupt, tooFewPixels } from './problems.js'
import { samplesToRaster } from './samples.js'

interface PnmHeader extends ImageHeader {
  /** The digit of its signature. Up to 3, the samples are written as decimal text. */
  kind: number
  maximum: number
  dataOffset: number
}

const MOST_HEADER_BYTES = 65_536
const NUMBER = String.raw`(?:\s|#[^\r\n]*[\r\n])+(\d+)`
const HEADER = new RegExp(String.raw`^P(?:[14]${NUMBER.repeat(2)}|[2356]${NUMBER.repeat(3)})(?:\s|(?=#))`)

function readHeader(bytes: Buffer): PnmHeader {
  const [whole, ...numbers] = HEADER.exec(bytes.toString('latin1', 0, MOST_HEADER_BYTES)) ?? []
  if (!whole) throw corrupt('PNM', 'its header is damaged')
  const [width, height, maximum = 1] = numbers.filter(Boolean).map(Number)
  if (maximum < 1 || maximum > 0xffff) throw corrupt('PNM', `its maximum value is ${maximum}`)
  const kind = Number(whole[1])
  const bitDepth = kind % 3 === 1 ? 1 : maximum > 255 ? 16 : 8
  return { width, height, kind, maximum, bitDepth, mode: kind % 3 ? 'grey' : 'RGB', dataOffset: whole.length }
}

/** The file with no comments, and with the fullest maximum, since the library rounds otherwise than Pillow. */
function barePicture(bytes: Buffer, { width, height, kind, bitDepth, dataOffset }: PnmHeader): Buffer {
  const header = Buffer.from(`P${kind} ${width} ${height}${bitDepth > 1 ? ` ${2 ** bitDepth - 1}` : ''}\n`)
  const data = bytes.subarray(dataOffset)
  if (width * height > data.length * 8) throw tooFewPixels('PNM')
  if (kind > 3) return Buffer.concat([header, data])
  return Buffer.concat([header, Buffer.from(data.toString('latin1').replace(/#[^\r\n]*/g, ''), 'latin1')])
}

/** PBM, PGM and PPM, binary or plain. */
export const pnm: ImageCodec<PnmHeader> = {
  format: 'PNM',
  extensions: ['ppm', 'pgm', 'pbm', 'pnm'],
  matches: (bytes) => /^P[1-6][\s#]/.test(bytes.toString('latin1', 0, 3)),
  readHeader,
  decode(bytes, header, options) {
    const { kind, maximum, mode } = header
    const { values, stride } = decodeWithLibrary('PNM', barePicture(bytes, header), header)
    if (header.bitDepth === 1) {
      return samplesToRaster({ ...header, stride, values: values.map((level) => level & 1) }, options)
    }
    const excess = kind <= 3 ? values.find((value) => value > maximum) : undefined
    if (excess) throw corrupt('PNM', `the value ${excess} is above its maximum of ${maximum}`)
    // Pillow stretches colour to 8 bits, and deep grey to 16.
    const bitDepth = mode === 'RGB' ? 8 : header.bitDepth
    const full = 2 ** bitDepth - 1
    const stretch = (value: number): number => Math.min(full, roundHalfEven((value / maximum) * full))
    const stretched = maximum === full ? values : values.map(stretch)
    return samplesToRaster({ ...header, bitDepth, stride, values: stretched }, options)
  },
}
