import { createRequire } from 'node:module'
import path from 'node:path'
import { optionalFunctions } from '../../runtime/foreign.js'
import { guardNative } from '../../runtime/thread-gate.js'
import type { Raster } from '../raster.js'

type DecodeRgb = (file: Uint8Array, length: number, into: Uint8Array, room: number, pitch: number) => number | bigint

/** The package is an addon for another runtime, but outside Windows its file exports all of libwebp. */
export const webpLibrary = optionalFunctions(
  (koffi): DecodeRgb => {
    const folder = path.dirname(createRequire(import.meta.url).resolve('bare-webp/package'))
    const file = path.join(folder, 'prebuilds', `${process.platform}-${process.arch}`, 'bare-webp.bare')
    // Lazily, since that runtime's own functions are missing. libwebp calls none of them.
    const library = koffi.load(file, { lazy: true })
    return library.func('uintptr_t WebPDecodeRGBInto(const void *, size_t, void *, size_t, int)')
  },
  ['linux', 'darwin'],
)

/** False on any error, and where the library cannot be reached. */
export function decodeWithLibwebp(file: Uint8Array, { width, pixels }: Raster): boolean {
  const decode = webpLibrary()
  return !!decode && !!guardNative(() => decode(file, file.length, pixels, pixels.length, 3 * width))
}
