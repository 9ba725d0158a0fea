import type { ImageCodec, ImageHeader } from './codec.js'
import { corrupt, tooFewPixels, truncated } from './problems.js'
import type { Box } from './raster.js'
import { samplesToRaster } from './samples.js'

/* The first frame, as Pillow shows it. */

interface GifHeader extends ImageHeader {
  frame: Box
  interlaced: boolean
  palette?: Uint8Array
  /** The index of pixels outside the frame. */
  outside: number
  dataOffset: number
}

const [EXTENSION, FRAME, TRAILER] = Buffer.from('!,;')
const GRAPHIC_CONTROL = 0xf9
const MOST_CODES = 4096
/** The first row and the step of each pass. */
const INTERLACING = [
  [0, 8],
  [4, 8],
  [2, 4],
  [1, 2],
]

/** The data of the chain of blocks at `offset`, and where the chain ends. */
function readBlocks(bytes: Buffer, offset: number): [blocks: Buffer[], end: number] {
  const blocks = []
  for (; bytes[offset] > 0; offset += 1 + bytes[offset])
    blocks.push(bytes.subarray(offset + 1, offset + 1 + bytes[offset]))
  return [blocks, offset + 1]
}

function paletteAt(bytes: Buffer, offset: number, flags: number): Buffer | undefined {
  return flags & 0x80 ? bytes.subarray(offset, offset + (6 << (flags & 7))) : undefined
}

function readHeader(bytes: Buffer): GifHeader {
  const shared = paletteAt(bytes, 13, bytes[10])
  let [offset, outside] = [13 + (shared?.length ?? 0), 0]
  while (offset < bytes.length && bytes[offset] !== FRAME) {
    if (bytes[offset] === TRAILER) throw corrupt('GIF', 'it holds no picture')
    if (bytes[offset++] !== EXTENSION) continue
    if (bytes[offset] === GRAPHIC_CONTROL && bytes[offset + 2] & 1) outside = bytes[offset + 5]
    offset = readBlocks(bytes, offset + 1)[1]
  }
  if (offset + 10 >= bytes.length) throw truncated('GIF', 'it ends before its picture')
  const [left, top, width, height] = [1, 3, 5, 7].map((at) => bytes.readUInt16LE(offset + at))
  const own = paletteAt(bytes, offset + 10, bytes[offset + 9])
  const palette = own ?? shared
  return {
    width: Math.max(bytes.readUInt16LE(6), left + width),
    height: Math.max(bytes.readUInt16LE(8), top + height),
    mode: palette?.some((level, at) => level !== Math.floor(at / 3)) ? 'palette' : 'grey',
    bitDepth: 8,
    frame: { left, top, width, height },
    interlaced: (bytes[offset + 9] & 0x40) !== 0,
    palette,
    outside,
    dataOffset: offset + 10 + (own?.length ?? 0),
  }
}

/** LZW. Each code stands for a run that is already in the output, so the table holds only places. */
function expand(data: Uint8Array, rootBits: number, length: number): Uint8Array {
  if (!(rootBits >= 1 && rootBits <= 11)) throw corrupt('GIF', 'its compressed data has an invalid code size')
  if (length > data.length * MOST_CODES) throw tooFewPixels('GIF')
  const output = new Uint8Array(length)
  const [starts, lengths] = [new Uint32Array(MOST_CODES), new Uint16Array(MOST_CODES)]
  const clear = 1 << rootBits
  let [width, next, lastLength] = [rootBits + 1, clear + 2, 0]
  for (let from = 0, to = 0, held = 0, bits = 0; to < length;) {
    for (; bits < width && from < data.length; bits += 8) held |= data[from++] << bits
    const code = held & ((1 << width) - 1)
    held >>>= width
    if ((bits -= width) < 0 || code === clear + 1) throw tooFewPixels('GIF')
    if (code === clear) {
      ;[width, next, lastLength] = [rootBits + 1, clear + 2, 0]
      continue
    }
    if (lastLength > 0 && next < MOST_CODES) {
      starts[next] = to - lastLength
      lengths[next++] = lastLength + 1
      if (next === 1 << width && width < 12) width++
    }
    if (code >= next) throw corrupt('GIF', 'its compressed data is damaged')
    lastLength = code < clear ? 1 : lengths[code]
    if (code < clear) output[to] = code
    else for (let at = 0; at < lastLength; at++) output[to + at] = output[starts[code] + at]
    to += lastLength
  }
  return output
}

export const gif: ImageCodec<GifHeader> = {
  format: 'GIF',
  extensions: ['gif'],
  matches: (bytes) => /^GIF8[79]a/.test(bytes.toString('latin1', 0, 6)),
  readHeader,
  decode(bytes, header, options) {
    const { width, height, frame, dataOffset } = header
    const [blocks] = readBlocks(bytes, dataOffset + 1)
    const stored = expand(Buffer.concat(blocks), bytes[dataOffset], frame.width * frame.height)
    const values = new Uint8Array(width * height).fill(header.outside)
    let from = 0
    for (const [first, step] of header.interlaced ? INTERLACING : [[0, 1]]) {
      for (let row = first; row < frame.height; row += step) {
        values.set(stored.subarray(from, (from += frame.width)), (frame.top + row) * width + frame.left)
      }
    }
    return samplesToRaster({ ...header, values, stride: 1 }, options)
  },
}
