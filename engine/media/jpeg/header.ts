import { hasText } from '../bytes.js'
import type { ColourMode, ImageHeader } from '../codec.js'
import { EXIF_PREFIX, readOrientation } from '../orientation.js'
import { corrupt, truncated, unsupported } from '../problems.js'
import { APP1, END_OF_IMAGE, nextSegment, START_OF_SCAN, type Segment } from './segments.js'

export interface JpegHeader extends ImageHeader {
  components: number
  progressive: boolean
  arithmetic: boolean
  /** Whether the first scan holds every component. */
  interleaved: boolean
}

const MODES: Partial<Record<number, ColourMode>> = { 1: 'grey', 3: 'RGB', 4: 'CMYK' }
const XMP_PREFIX = 'http://ns.adobe.com/xap/1.0/\0'
/** Huffman coding spends at least one bit on each 8×8 block of the fullest component. */
const MOST_PIXELS_A_BYTE = 8 * 64

export function isFrame(marker: number): boolean {
  return marker >> 4 === 0xc && marker !== 0xc4 && marker !== 0xc8 && marker !== 0xcc
}

/** Walks the segments up to the first scan, and touches no compressed data. */
export function readJpegHeader(bytes: Buffer): JpegHeader {
  let frame: Segment | undefined
  let segment = nextSegment(bytes, 2)
  for (; segment.marker !== START_OF_SCAN; segment = nextSegment(bytes, segment.end)) {
    if (segment.marker === END_OF_IMAGE) throw corrupt('JPEG', 'it holds no picture')
    if (isFrame(segment.marker)) frame ??= segment
  }
  if (!frame || frame.end - frame.start < 6) throw corrupt('JPEG', 'it has no frame header')
  const { marker, start } = frame
  const bitDepth = bytes[start]
  const components = bytes[start + 5]
  const mode = MODES[components]
  if (marker & 4) throw unsupported('Hierarchical JPEG')
  if ((marker & 3) === 3) throw unsupported('Lossless JPEG')
  if (bitDepth !== 8) throw unsupported(`${bitDepth}-bit JPEG`)
  if (!mode) throw unsupported(`JPEG with ${components} components`)
  return {
    width: bytes.readUInt16BE(start + 3),
    height: bytes.readUInt16BE(start + 1),
    mode,
    bitDepth,
    components,
    progressive: (marker & 3) === 2,
    arithmetic: (marker & 8) !== 0,
    interleaved: bytes[segment.start] === components,
  }
}

export function checkJpegLength(bytes: Buffer, { width, height, arithmetic }: JpegHeader): void {
  if (arithmetic || width * height <= bytes.length * MOST_PIXELS_A_BYTE) return
  throw truncated('JPEG', `${bytes.length} bytes cannot hold the ${width}×${height} pixels that it claims`)
}

export function readJpegOrientation(bytes: Buffer): number {
  let exif: Buffer | undefined
  let xmp: Buffer | undefined
  for (let at = nextSegment(bytes, 2); at.marker !== START_OF_SCAN; at = nextSegment(bytes, at.end)) {
    if (at.marker !== APP1) continue
    if (hasText(bytes, EXIF_PREFIX, at.start)) exif ??= bytes.subarray(at.start, at.end)
    else if (hasText(bytes, XMP_PREFIX, at.start)) xmp ??= bytes.subarray(at.start, at.end)
  }
  return readOrientation(exif, xmp)
}
