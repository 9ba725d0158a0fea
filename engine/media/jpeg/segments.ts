import { corrupt, truncated } from '../problems.js'

export const START_OF_IMAGE = 0xd8
export const END_OF_IMAGE = 0xd9
export const START_OF_SCAN = 0xda
export const HUFFMAN_TABLES = 0xc4
export const RESTART_INTERVAL = 0xdd
export const APP0 = 0xe0
export const APP1 = 0xe1

/** A marker and its payload, which lies from `start` to `end`, after the two bytes of its length. */
export interface Segment {
  marker: number
  start: number
  end: number
}

/** Stuffed zeros, fill bytes and the markers that have no payload and end nothing. */
function isPassedOver(marker: number): boolean {
  return marker <= 0x01 || marker === 0xff || (marker >= 0xd0 && marker <= START_OF_IMAGE)
}

/** The first segment from `offset` on, past any stray bytes or compressed data. */
export function nextSegment(bytes: Buffer, offset: number): Segment {
  for (let at = offset; ; at++) {
    if (bytes[at] !== 0xff) at = bytes.indexOf(0xff, at)
    if (at < 0 || at + 1 >= bytes.length) throw truncated('JPEG', 'it has no end marker')
    const marker = bytes[at + 1]
    if (isPassedOver(marker)) continue
    if (marker === END_OF_IMAGE) return { marker, start: at + 2, end: at + 2 }
    const end = at + 2 + ((bytes[at + 2] << 8) | bytes[at + 3])
    if (at + 4 > bytes.length || end > bytes.length) throw truncated('JPEG', 'a segment runs past its end')
    if (end < at + 4) throw corrupt('JPEG', 'a segment has an impossible length')
    return { marker, start: at + 4, end }
  }
}

export function markerOffsetOf({ marker, start }: Segment): number {
  return start - (marker === END_OF_IMAGE ? 2 : 4)
}
