import { deflateSync } from 'node:zlib'
import { pngOf } from '../png/chunks.js'
import type { Raster } from '../raster.js'

export function encodePng({ width, height, channels, pixels }: Raster): Uint8Array {
  const header = Buffer.alloc(13)
  header.writeUInt32BE(width, 0)
  header.writeUInt32BE(height, 4)
  header.set([8, channels === 3 ? 2 : 0], 8)
  const rowBytes = width * channels
  // Each row starts with its filter type, and 0 is none.
  const rows = new Uint8Array((rowBytes + 1) * height)
  for (let row = 0; row < height; row++) {
    rows.set(pixels.subarray(row * rowBytes, (row + 1) * rowBytes), row * (rowBytes + 1) + 1)
  }
  return new Uint8Array(pngOf(header, [deflateSync(rows, { level: 1 })]))
}
