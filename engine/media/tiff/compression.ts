import { inflatePixels, MOST_DEFLATE_RATIO } from '../inflate.js'
import { readJpegHeader } from '../jpeg/header.js'
import { decodeInWasm } from '../jpeg/wasm.js'
import { decodeWithLibrary } from '../library.js'
import { corrupt, tooFewPixels, unsupported } from '../problems.js'
import { BLACK_IS_ZERO, JPEG_COMPRESSION, TAG, YCBCR, type TiffHeader } from './header.js'

/** A strip or a tile. */
export interface Block {
  data: Uint8Array
  width: number
  rowBytes: number
  /** The rows that lie inside the image, and the rows that the block may hold. */
  rows: number
  mostRows: number
}

export interface Compression {
  /** An upper bound on how much one byte expands. */
  mostRatio: number
  usesPredictor?: boolean
  /** Gives at least `rows` whole rows. */
  expand(block: Block, header: TiffHeader): Uint8Array
}

const LONG = 4
const DIRECTORY_END = 112

function expandPlain({ data, rows, rowBytes }: Block): Uint8Array {
  if (data.length < rows * rowBytes) throw tooFewPixels('TIFF')
  return data
}

/** The library refuses or changes many kinds of TIFF, so it gets a block's bytes as a grey image of one strip. */
function expandWithLibrary({ data, rows, rowBytes }: Block, { compression }: TiffHeader): Uint8Array {
  const tags = [
    [TAG.width, rowBytes],
    [TAG.height, rows],
    [TAG.bitsPerSample, 8],
    [TAG.compression, compression],
    [TAG.photometric, BLACK_IS_ZERO],
    [TAG.stripOffsets, DIRECTORY_END],
    [TAG.rowsPerStrip, rows],
    [TAG.stripByteCounts, data.length],
  ]
  const entries = tags.flatMap(([tag, value]) => [tag | (LONG << 16), 1, value])
  // The directory starts at byte 10, which aligns its entries to words.
  const directory = Uint32Array.of(10, tags.length << 16, ...entries, 0)
  const file = Buffer.concat([Buffer.from('II*\0'), new Uint8Array(directory.buffer), data])
  return decodeWithLibrary('TIFF', file, { width: rowBytes, height: rows, bitDepth: 8 }).values as Uint8Array
}

function expandDeflate(block: Block): Uint8Array {
  return expandPlain({ ...block, data: inflatePixels('TIFF', block.data, block.mostRows * block.rowBytes) })
}

function expandJpeg({ data, width, rows, mostRows, rowBytes }: Block, { tags, photometric }: TiffHeader): Uint8Array {
  // The colour space is in the TIFF's tags, and an Adobe segment is the way to tell libjpeg of it.
  const adobe = Buffer.from(
    `\xff\xd8\xff\xee\0\x0eAdobe\0\x64\0\0\0\0${photometric === YCBCR ? '\x01' : '\0'}`,
    'latin1',
  )
  const tables = Uint8Array.from(tags.values(TAG.jpegTables)).subarray(2, -2)
  const stream = Buffer.concat([adobe, tables, data.subarray(2)])
  const inner = readJpegHeader(stream)
  const channels = inner.mode === 'grey' ? 1 : inner.mode === 'RGB' ? 3 : 4
  if (inner.width !== width || inner.height < rows || inner.height > mostRows || width * channels !== rowBytes) {
    throw corrupt('TIFF', 'a JPEG inside it differs in size from its header')
  }
  const pixels = new Uint8Array(inner.height * rowBytes)
  const warning = decodeInWasm(stream, { width, height: inner.height, channels, pixels })
  if (warning) throw corrupt('TIFF', `libjpeg reports "${warning}"`)
  return pixels
}

const DEFLATE: Compression = { mostRatio: MOST_DEFLATE_RATIO, usesPredictor: true, expand: expandDeflate }
const COMPRESSIONS: Partial<Record<number, Compression>> = {
  1: { mostRatio: 1, expand: expandPlain },
  5: { mostRatio: 4096, usesPredictor: true, expand: expandWithLibrary },
  [JPEG_COMPRESSION]: { mostRatio: 2048, expand: expandJpeg },
  8: DEFLATE,
  32773: { mostRatio: 64, expand: expandWithLibrary },
  32946: DEFLATE,
}
const REFUSED: Partial<Record<number, string>> = {
  2: 'CCITT fax',
  3: 'CCITT fax',
  4: 'CCITT fax',
  6: 'old-style JPEG',
  34712: 'JPEG 2000',
  34925: 'LZMA',
  50000: 'Zstandard',
  50001: 'WebP',
}

export function compressionOf({ compression }: TiffHeader): Compression {
  const known = COMPRESSIONS[compression]
  if (!known) throw unsupported(`TIFF with ${REFUSED[compression] ?? `type ${compression}`} compression`)
  return known
}
