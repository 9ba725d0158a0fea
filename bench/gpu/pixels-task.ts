import { sharedBytes } from '../../engine/runtime/memory.js'
import { writeRing } from '../../engine/runtime/ring-file.js'

export const IMAGES = 64
export const IMAGE_SHAPE = [333, 500, 3]
export const IMAGE_BYTES = IMAGE_SHAPE[0] * IMAGE_SHAPE[1] * IMAGE_SHAPE[2]

export type PixelsRequest = { fd: number; offset: number } | undefined

let pixels: Uint8Array | undefined

function drawPixels(): Uint8Array {
  const bytes = sharedBytes(IMAGES * IMAGE_BYTES)
  for (let at = 0; at < bytes.length; at++) bytes[at] = at % 251
  return bytes
}

/** Holds one batch of pixels in a worker thread, and writes it to the ring as a loader's worker does: image by image. */
export default function sharePixels(ring: PixelsRequest): Uint8Array {
  pixels ??= drawPixels()
  for (let at = 0; ring && at < pixels.length; at += IMAGE_BYTES) {
    writeRing(ring.fd, ring.offset + at, pixels.subarray(at, at + IMAGE_BYTES))
  }
  return pixels
}
