import { inflatePixels, MOST_DEFLATE_RATIO } from '../inflate.js'
import { readJpegHeader } from '../jpeg/header.js'
import { decodeInWasm } from '../jpeg/wasm.js'
import { corrupt, tooFewPixels, unsupported } from '../problems.js'
import { JPEG_COMPRESSION, TAG, YCBCR, type TiffHeader } from './header.js'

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

function expandPlain({ data, rows, rowBytes }: Block): Uint8Array {
  if (data.length < rows * rowBytes) throw tooFewPixels('TIFF')
  return data
}

function expandPackBits({ data, rows, rowBytes }: Block): Uint8Array {
  const output = new Uint8Array(rows * rowBytes)
  for (let from = 0, to = 0; to < output.length;) {
    const code = data[from++]
    if (code === 128) continue
    const stored = code < 128 ? code + 1 : 1
    if (from + stored > data.length) throw tooFewPixels('TIFF')
    const count = Math.min(code < 128 ? stored : 257 - code, output.length - to)
    if (code < 128) output.set(data.subarray(from, from + count), to)
    else output.fill(data[from], to, to + count)
    from += stored
    to += count
  }
  return output
}

const LZW_CLEAR = 256
const LZW_END = 257
const LZW_CODES = 4096

/** Every string in the table has been written before, so an entry is just a place in the output. */
function expandLzw({ data, rows, rowBytes }: Block): Uint8Array {
  if (data[0] === 0 && data[1] & 1) throw unsupported('TIFF with old-style LZW compression')
  const output = new Uint8Array(rows * rowBytes)
  const starts = new Uint32Array(LZW_CODES)
  const lengths = new Uint16Array(LZW_CODES)
  let nextCode = LZW_END + 1
  for (let bit = 0, to = 0; to < output.length;) {
    const codeBits = Math.min(12, 32 - Math.clz32(nextCode))
    if (bit + codeBits > data.length * 8) throw tooFewPixels('TIFF')
    const byte = Math.floor(bit / 8)
    const window = (data[byte] << 16) | (data[byte + 1] << 8) | data[byte + 2]
    const code = (window >> (24 - codeBits - (bit % 8))) & ((1 << codeBits) - 1)
    bit += codeBits
    if (code === LZW_END) throw tooFewPixels('TIFF')
    if (code >= nextCode) throw corrupt('TIFF', 'its LZW data names a code that does not exist')
    if (code === LZW_CLEAR) {
      nextCode = LZW_END + 1
      continue
    }
    const length = code < LZW_CLEAR ? 1 : lengths[code]
    if (code < LZW_CLEAR) output[to] = code
    else for (let at = 0; at < length; at++) output[to + at] = output[starts[code] + at]
    if (nextCode < LZW_CODES) {
      starts[nextCode] = to
      lengths[nextCode++] = length + 1
    }
    to += length
  }
  return output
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
  5: { mostRatio: LZW_CODES, usesPredictor: true, expand: expandLzw },
  [JPEG_COMPRESSION]: { mostRatio: 2048, expand: expandJpeg },
  8: DEFLATE,
  32773: { mostRatio: 64, expand: expandPackBits },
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
