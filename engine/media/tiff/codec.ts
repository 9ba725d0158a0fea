import type { ImageCodec } from '../codec.js'
import { readOrientation } from '../orientation.js'
import { allocateSamples, unpackRow } from '../packed-rows.js'
import { corrupt, tooFewPixels, truncated, unsupported } from '../problems.js'
import { samplesToRaster, type StoredSamples } from '../samples.js'
import { compressionOf } from './compression.js'
import { isTiff } from './directory.js'
import { readTiffHeader, TAG, WHITE_IS_ZERO, type TiffHeader } from './header.js'

const PREMULTIPLIED_ALPHA = 1
const HORIZONTAL_DIFFERENCES = 2
/** A tile may overhang a small image, but only so far. */
const LARGEST_OVERHANGING_TILE = 4096

/** How the image is cut up. A strip is a tile of the full width. */
interface Layout {
  tileWidth: number
  tileHeight: number
  planes: number
  /** Row by row, then plane by plane. */
  tiles: Uint8Array[]
}

function reverseBits(byte: number): number {
  let reversed = 0
  for (let bit = 0; bit < 8; bit++) reversed |= ((byte >> bit) & 1) << (7 - bit)
  return reversed
}

function readLayout(bytes: Buffer, { tags, width, height, stride }: TiffHeader): Layout {
  const tiled = tags.value(TAG.tileWidth, 0) > 0
  const tileWidth = tiled ? tags.value(TAG.tileWidth, 0) : width
  const tileHeight = tiled ? tags.value(TAG.tileHeight, 0) : Math.min(height, tags.value(TAG.rowsPerStrip, height))
  const fits = (tile: number, image: number): boolean =>
    tile > 0 && tile <= Math.max(image + 15, LARGEST_OVERHANGING_TILE)
  if (!fits(tileWidth, width) || !fits(tileHeight, height)) throw corrupt('TIFF', 'its tiles have an impossible size')
  const planes = tags.value(TAG.planarConfiguration, 1) === 2 ? stride : 1
  const count = Math.ceil(width / tileWidth) * Math.ceil(height / tileHeight) * planes
  const offsets = tags.values(tiled ? TAG.tileOffsets : TAG.stripOffsets)
  const lengths = tags.values(tiled ? TAG.tileByteCounts : TAG.stripByteCounts)
  if (offsets.length < count) throw truncated('TIFF', 'it holds fewer strips than its header claims')
  const tiles = offsets.slice(0, count).map((offset, at) => {
    const end = at < lengths.length ? offset + lengths[at] : bytes.length
    if (end > bytes.length) throw truncated('TIFF', 'a strip lies past its end')
    return bytes.subarray(offset, end)
  })
  return { tileWidth, tileHeight, planes, tiles }
}

function readSamples(bytes: Buffer, header: TiffHeader): StoredSamples['values'] {
  const { tags, width, height, stride, bitDepth } = header
  const compression = compressionOf(header)
  const { tileWidth, tileHeight, planes, tiles } = readLayout(bytes, header)
  if ((width * height * stride * bitDepth) / 8 > bytes.length * compression.mostRatio) {
    throw tooFewPixels('TIFF')
  }
  const predictor = compression.usesPredictor ? tags.value(TAG.predictor, 1) : 1
  if (predictor > HORIZONTAL_DIFFERENCES || (predictor === HORIZONTAL_DIFFERENCES && bitDepth < 8)) {
    throw unsupported(`${bitDepth}-bit TIFF with predictor ${predictor}`)
  }
  const lowBitFirst = tags.value(TAG.fillOrder, 1) === 2
  const tileStride = stride / planes
  const rowBytes = Math.ceil((tileWidth * tileStride * bitDepth) / 8)
  const values = allocateSamples(width * height * stride, bitDepth)
  const across = Math.ceil(width / tileWidth)
  const tilesAPlane = tiles.length / planes
  tiles.forEach((tile, number) => {
    const left = (number % across) * tileWidth
    const top = Math.floor((number % tilesAPlane) / across) * tileHeight
    const plane = Math.floor(number / tilesAPlane)
    const rows = Math.min(tileHeight, height - top)
    const data = lowBitFirst ? Uint8Array.from(tile, reverseBits) : tile
    const expanded = compression.expand({ data, width: tileWidth, rowBytes, rows, mostRows: tileHeight }, header)
    const row = allocateSamples(Math.min(tileWidth, width - left) * tileStride, bitDepth)
    for (let y = 0; y < rows; y++) {
      unpackRow(expanded.subarray(y * rowBytes), bitDepth, row, tags.littleEndian)
      if (predictor === HORIZONTAL_DIFFERENCES) {
        for (let at = tileStride; at < row.length; at++) row[at] += row[at - tileStride]
      }
      const start = ((top + y) * width + left) * stride + plane
      if (planes === 1) values.set(row, start)
      else for (let at = 0; at < row.length; at++) values[start + at * stride] = row[at]
    }
  })
  return values
}

/** Pillow divides after it has cut each sample to 8 bits. */
function divideByAlpha({ values, stride, bitDepth }: StoredSamples): void {
  const shift = bitDepth - 8
  for (let at = 0; at < values.length; at += stride) {
    const alpha = values[at + 3] >> shift
    for (let colour = at; colour < at + 3; colour++) {
      values[colour] = alpha === 0 ? 0 : Math.min(255, ((values[colour] >> shift) * 255) / alpha) << shift
    }
  }
}

/** The file holds every red, then every green, then every blue, in 16 bits. */
function readPalette({ tags }: TiffHeader): Uint8Array {
  const map = tags.values(TAG.colourMap)
  if (map.length === 0 || map.length % 3 !== 0) throw corrupt('TIFF', 'its palette is missing or damaged')
  return Uint8Array.from(map, (_, at) => map[(at % 3) * (map.length / 3) + Math.floor(at / 3)] >> 8)
}

export const tiff: ImageCodec<TiffHeader> = {
  format: 'TIFF',
  extensions: ['tif', 'tiff'],
  matches: isTiff,
  readHeader: readTiffHeader,
  orientation: (bytes) => readOrientation(bytes),
  decode(bytes, header, options) {
    const { mode, tags, bitDepth } = header
    const values = readSamples(bytes, header)
    const samples = { ...header, values, palette: mode === 'palette' ? readPalette(header) : undefined }
    // Pillow takes 16-bit values as they are stored.
    const inverted = header.photometric === WHITE_IS_ZERO && bitDepth < 16
    if (inverted) for (let at = 0; at < values.length; at++) values[at] ^= 2 ** bitDepth - 1
    if (mode === 'RGBA' && tags.value(TAG.extraSamples, 0) === PREMULTIPLIED_ALPHA) divideByAlpha(samples)
    return samplesToRaster(samples, options)
  },
}
