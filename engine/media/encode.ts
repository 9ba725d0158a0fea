import { deflateSync } from 'node:zlib'
import { asBuffer } from '../runtime/memory.js'
import { withTurboJpeg } from './native.js'
import { pngOf } from './png/chunks.js'
import type { Raster } from './raster.js'

// Results are copied to memory of their own: a view into a larger buffer would carry all of it between threads.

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

/** `quality` is from 1 to 100. */
export function encodeJpeg({ width, height, channels, pixels }: Raster, quality: number): Uint8Array {
  return withTurboJpeg((turbo) => {
    const layout =
      channels === 3
        ? { format: turbo.FORMAT_RGB, subsampling: turbo.SAMP_420 }
        : { format: turbo.FORMAT_GRAY, subsampling: turbo.SAMP_GRAY }
    const target = Buffer.allocUnsafe(turbo.bufferSize({ width, height, subsampling: layout.subsampling }))
    return new Uint8Array(turbo.compressSync(asBuffer(pixels), target, { width, height, quality, ...layout }))
  })
}
