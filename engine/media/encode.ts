import { asBuffer } from '../runtime/memory.js'
import { withTurboJpeg } from './native.js'
import type { Raster } from './raster.js'

/** `quality` is from 1 to 100. The result has memory of its own: a view would carry its whole buffer between threads. */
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
