import { hasText } from '../bytes.js'
import type { ColourMode, ImageCodec, ImageHeader } from '../codec.js'
import { inflatePixels } from '../inflate.js'
import { readOrientation } from '../orientation.js'
import { corrupt } from '../problems.js'
import { allocateSamples, samplesToRaster, unpackRow, type StoredSamples } from '../samples.js'
import { PNG_SIGNATURE, readChunks } from './chunks.js'
import { unfilterRow } from './filters.js'

interface PngHeader extends ImageHeader {
  stride: number
  interlaced: boolean
}

const COLOUR_TYPES: Partial<Record<number, { mode: ColourMode; stride: number; depths: number[] }>> = {
  0: { mode: 'grey', stride: 1, depths: [1, 2, 4, 8, 16] },
  2: { mode: 'RGB', stride: 3, depths: [8, 16] },
  3: { mode: 'palette', stride: 1, depths: [1, 2, 4, 8] },
  4: { mode: 'grey with alpha', stride: 2, depths: [8, 16] },
  6: { mode: 'RGBA', stride: 4, depths: [8, 16] },
}

/** Each pass as its first column and row, then its steps across and down. */
const WHOLE_IMAGE = [[0, 0, 1, 1]]
const ADAM7 = [
  [0, 0, 8, 8],
  [4, 0, 8, 8],
  [0, 4, 4, 8],
  [2, 0, 4, 4],
  [0, 2, 2, 4],
  [1, 0, 2, 2],
  [0, 1, 1, 2],
]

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
  return { ...size, mode: colour.mode, stride: colour.stride, bitDepth, interlaced: interlace === 1 }
}

function readSamples(compressed: Uint8Array, header: PngHeader): StoredSamples['values'] {
  const { width, height, stride, bitDepth, interlaced } = header
  const passes = (interlaced ? ADAM7 : WHOLE_IMAGE)
    .filter(([left, top]) => left < width && top < height)
    .map(([left, top, across, down]) => {
      const columns = Math.ceil((width - left) / across)
      const rowBytes = Math.ceil((columns * stride * bitDepth) / 8)
      return { left, top, across, down, columns, rowBytes, bytes: (rowBytes + 1) * Math.ceil((height - top) / down) }
    })
  const length = passes.reduce((sum, pass) => sum + pass.bytes, 0)
  const filtered = inflatePixels('PNG', compressed, length)
  const values = allocateSamples(width * height * stride, bitDepth)
  let offset = 0
  for (const { left, top, across, down, columns, rowBytes } of passes) {
    let above: Uint8Array = new Uint8Array(rowBytes)
    const sparse = across > 1 ? allocateSamples(columns * stride, bitDepth) : undefined
    for (let y = top; y < height; y += down, offset += rowBytes + 1) {
      const row = filtered.subarray(offset + 1, offset + 1 + rowBytes)
      unfilterRow(filtered[offset], row, above, Math.ceil((stride * bitDepth) / 8))
      above = row
      const target = values.subarray(y * width * stride, (y + 1) * width * stride)
      unpackRow(row, bitDepth, sparse ?? target)
      if (!sparse) continue
      for (let from = 0, to = left * stride; from < sparse.length; to += across * stride) {
        for (let channel = 0; channel < stride; channel++) target[to + channel] = sparse[from++]
      }
    }
  }
  return values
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
    const values = readSamples(parts.length === 1 ? parts[0] : Buffer.concat(parts), header)
    return samplesToRaster({ ...header, values, palette }, options)
  },
}
