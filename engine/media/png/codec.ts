import { hasText } from '../bytes.js'
import { SAMPLES_A_PIXEL, type ColourMode, type ImageCodec } from '../codec.js'
import { lendInflated } from '../inflate.js'
import { readOrientation } from '../orientation.js'
import { corrupt, tooLarge } from '../problems.js'
import { samplesToRaster } from '../samples.js'
import { PNG_SIGNATURE, readChunks } from './chunks.js'
import { readRows, type PngHeader } from './rows.js'

const MOST_SAMPLE_BYTES = 2 ** 29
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
  const [width, height] = [first.data.readUInt32BE(0), first.data.readUInt32BE(4)]
  return { width, height, mode: colour.mode, bitDepth, interlaced: interlace === 1 }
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
    const { width, height, mode, bitDepth } = header
    const rowBytes = Math.ceil((width * SAMPLES_A_PIXEL[mode] * bitDepth) / 8)
    if (rowBytes * height > MOST_SAMPLE_BYTES) throw tooLarge('PNG', header, 'its decoder takes 512 MiB of samples')
    // Each row has a byte for its filter, and interlacing makes nearly twice the rows, each rounded up to a byte.
    const rows = lendInflated('PNG', parts.length === 1 ? parts[0] : Buffer.concat(parts), (rowBytes + 4) * height)
    const { values, stride } = readRows(rows, header, options.into)
    return samplesToRaster({ width, height, mode, bitDepth, values, stride, palette }, options)
  },
}
