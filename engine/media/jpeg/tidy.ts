import { hasText } from '../bytes.js'
import { truncated } from '../problems.js'
import type { JpegHeader } from './header.js'
import { APP0, END_OF_IMAGE, markerOffsetOf, nextSegment, START_OF_IMAGE, START_OF_SCAN } from './segments.js'

const APP14 = 0xee

/**
 * Copies a JPEG without the harmless oddities that libjpeg warns of. It reports only its first warning, so one of
 * these would hide real damage further on. Throws where the file's structure shows that it is incomplete.
 */
export function tidyJpeg(bytes: Buffer, { progressive, interleaved, components }: JpegHeader): Buffer {
  const parts: Uint8Array[] = [Uint8Array.of(0xff, START_OF_IMAGE)]
  const scanned = new Set<number>()
  let segment = nextSegment(bytes, 2)
  while (segment.marker !== END_OF_IMAGE) {
    const { marker, start, end } = segment
    const copy = Buffer.from(bytes.subarray(start - 4, end))
    const payload = copy.subarray(4)
    parts.push(copy)
    segment = nextSegment(bytes, end)
    if (marker === APP0 && hasText(payload, 'JFIF\0')) payload[5] = 1
    if (marker === APP14 && hasText(payload, 'Adobe') && payload[11] !== 0) payload[11] = components === 4 ? 2 : 1
    if (marker !== START_OF_SCAN) continue
    for (let at = 0; at < payload[0]; at++) scanned.add(payload[1 + 2 * at])
    // Some cameras leave a sequential scan's spectral range at zero.
    if (!progressive && payload.length >= 6) payload.set([0, 63, 0], payload.length - 3)
    parts.push(bytes.subarray(end, markerOffsetOf(segment)))
  }
  if (!interleaved && scanned.size < components) throw truncated('JPEG', 'a colour component is missing')
  return Buffer.concat([...parts, Uint8Array.of(0xff, END_OF_IMAGE)])
}
