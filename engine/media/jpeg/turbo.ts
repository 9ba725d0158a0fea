import { createRequire } from 'node:module'
import { optionalFunctions } from '../../runtime/foreign.js'
import { guardNative } from '../../runtime/thread-gate.js'
import { allocateRaster, type Box, type ImageDecodeOptions, type PlacedRaster, type Size } from '../raster.js'

// From turbojpeg.h.
const INIT_DECOMPRESS = 1
const PARAM_SUBSAMPLING = 4
const PARAM_WIDTH = 5
const PARAM_HEIGHT = 6
const PARAM_FAST_DCT = 10
const FORMAT_RGB = 0
/** For each kind of subsampling, the width of a group of blocks. A region must start where one does. */
const GROUP_WIDTHS: readonly (number | undefined)[] = [8, 16, 16, 8, 8, 32, 8]
/** Chroma is interpolated from its neighbours, which a region's outermost columns lack. */
const MARGIN = 4

type Handle = object

interface TurboJpeg {
  open: (kind: number) => Handle | null
  close: (handle: Handle) => void
  get: (handle: Handle, parameter: number) => number
  set: (handle: Handle, parameter: number, value: number) => number
  readHeader: (handle: Handle, bytes: Uint8Array, length: number) => number
  crop: (handle: Handle, region: Box) => number
  decode: (handle: Handle, bytes: Uint8Array, length: number, into: Uint8Array, pitch: number, format: number) => number
}

/** The binding has no call for a region or for the accurate DCT, but on Linux it brings the whole of libjpeg-turbo as a shared library. */
export const turboLibrary = optionalFunctions((koffi): TurboJpeg => {
  // Once the binding is loaded, this name means its copy.
  createRequire(import.meta.url)('@julusian/jpeg-turbo')
  const library = koffi.load('libturbojpeg.so.0')
  const region = koffi.struct({ left: 'int', top: 'int', width: 'int', height: 'int' })
  return {
    open: library.func('void *tj3Init(int)'),
    close: library.func('void tj3Destroy(void *)'),
    get: library.func('int tj3Get(void *, int)'),
    set: library.func('int tj3Set(void *, int, int)'),
    readHeader: library.func('int tj3DecompressHeader(void *, const void *, size_t)'),
    crop: library.func('tj3SetCroppingRegion', 'int', ['void *', region]),
    decode: library.func('int tj3Decompress8(void *, const void *, size_t, void *, int, int)'),
  }
})

/**
 * Pixels that cover `region`, the same as the whole image has there. Undefined on any error or warning, and where the
 * library cannot be reached. Decoding stops at the region's last row, so only one that reaches the bottom shows the
 * file to be sound.
 */
export function decodeNatively(
  bytes: Uint8Array,
  { width, height }: Size,
  { jpeg, into, region }: Omit<ImageDecodeOptions, 'exif'>,
): PlacedRaster | undefined {
  const turbo = turboLibrary()
  if (!turbo) return undefined
  return guardNative(() => {
    const handle = turbo.open(INIT_DECOMPRESS)
    if (!handle) return undefined
    try {
      if (turbo.set(handle, PARAM_FAST_DCT, Number(jpeg === 'fast'))) return undefined
      if (turbo.readHeader(handle, bytes, bytes.length)) return undefined
      // The library writes by its own reading of the header.
      if (turbo.get(handle, PARAM_WIDTH) !== width || turbo.get(handle, PARAM_HEIGHT) !== height) return undefined
      let box: Box = { left: 0, top: 0, width, height }
      const groupWidth = GROUP_WIDTHS[turbo.get(handle, PARAM_SUBSAMPLING)]
      if (region && groupWidth) {
        const left = Math.floor(Math.max(0, region.left - MARGIN) / groupWidth) * groupWidth
        box = { ...region, left, width: Math.min(width, region.left + region.width + MARGIN) - left }
        if (turbo.crop(handle, box)) return undefined
      }
      const raster = allocateRaster(box, 3, into)
      const failed = turbo.decode(handle, bytes, bytes.length, raster.pixels, 0, FORMAT_RGB)
      return failed ? undefined : { ...raster, left: box.left, top: box.top }
    } finally {
      turbo.close(handle)
    }
  })
}
