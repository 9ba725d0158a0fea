import type { ColourMode, ImageHeader } from '../codec.js'
import { corrupt, unsupported } from '../problems.js'
import { TiffDirectory } from './directory.js'

export const TAG = {
  width: 256,
  height: 257,
  bitsPerSample: 258,
  compression: 259,
  photometric: 262,
  fillOrder: 266,
  stripOffsets: 273,
  samplesPerPixel: 277,
  rowsPerStrip: 278,
  stripByteCounts: 279,
  planarConfiguration: 284,
  predictor: 317,
  colourMap: 320,
  tileWidth: 322,
  tileHeight: 323,
  tileOffsets: 324,
  tileByteCounts: 325,
  extraSamples: 338,
  sampleFormat: 339,
  jpegTables: 347,
} as const

export const WHITE_IS_ZERO = 0
export const BLACK_IS_ZERO = 1
export const YCBCR = 6
export const JPEG_COMPRESSION = 7
const MOST_SAMPLES_A_PIXEL = 6

const PHOTOMETRICS: Partial<Record<number, { mode: ColourMode; samples: number; depths: number[] }>> = {
  [WHITE_IS_ZERO]: { mode: 'grey', samples: 1, depths: [1, 2, 4, 8, 16] },
  [BLACK_IS_ZERO]: { mode: 'grey', samples: 1, depths: [1, 2, 4, 8, 16] },
  2: { mode: 'RGB', samples: 3, depths: [8, 16] },
  3: { mode: 'palette', samples: 1, depths: [1, 2, 4, 8] },
  5: { mode: 'CMYK', samples: 4, depths: [8, 16] },
  [YCBCR]: { mode: 'RGB', samples: 3, depths: [8] },
}
const WITH_ALPHA: Partial<Record<ColourMode, ColourMode>> = { grey: 'grey with alpha', RGB: 'RGBA' }

export interface TiffHeader extends ImageHeader {
  tags: TiffDirectory
  stride: number
  photometric: number
  compression: number
}

export function readTiffHeader(bytes: Buffer): TiffHeader {
  const tags = new TiffDirectory(bytes)
  const compression = tags.value(TAG.compression, 1)
  const photometric = tags.value(TAG.photometric, WHITE_IS_ZERO)
  const stride = tags.value(TAG.samplesPerPixel, 1)
  const bitDepth = tags.value(TAG.bitsPerSample, 1)
  const sampleFormat = tags.value(TAG.sampleFormat, 1)
  const colour = PHOTOMETRICS[photometric]
  if (sampleFormat !== 1) throw unsupported(`${sampleFormat === 3 ? 'Float' : 'Signed'} TIFF`, 'PNG or npy')
  if (!colour) throw unsupported(photometric === 8 ? 'Lab TIFF' : `TIFF with colour space ${photometric}`)
  if (photometric === YCBCR && compression !== JPEG_COMPRESSION) throw unsupported('YCbCr TIFF')
  if (!colour.depths.includes(bitDepth) || tags.values(TAG.bitsPerSample).some((bits) => bits !== bitDepth)) {
    throw unsupported(`${bitDepth}-bit ${colour.mode} TIFF`, 'PNG or npy')
  }
  if (stride < colour.samples) throw corrupt('TIFF', `it has too few channels for ${colour.mode}`)
  // Bands after a grey one are data unless they are named as alpha, and dropping them would lose it unseen.
  const hasUnnamedBands = colour.samples === 1 && stride > (tags.value(TAG.extraSamples, 0) ? 2 : 1)
  if (hasUnnamedBands || stride > MOST_SAMPLES_A_PIXEL) throw unsupported(`TIFF with ${stride} bands`, 'npy')
  const mode = (stride > colour.samples && WITH_ALPHA[colour.mode]) || colour.mode
  const size = { width: tags.value(TAG.width, 0), height: tags.value(TAG.height, 0) }
  return { ...size, mode, bitDepth, tags, stride, photometric, compression }
}
