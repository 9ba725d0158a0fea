import { crc32 } from 'node:zlib'
import { optionalFunctions } from '../../runtime/foreign.js'
import { guardNative } from '../../runtime/thread-gate.js'
import { allocateRaster, type Raster } from '../raster.js'
import { bindTurboJpeg, type TurboJpeg } from './turbo-functions.js'

// From turbojpeg.h.
const INIT_DECOMPRESS = 1
const FORMAT_RGB = 0
const SUBSAMPLING_UNKNOWN = -1

/** Noise of 16×16 pixels in 4:2:0, and the checksum of what Pillow makes of it. */
const KNOWN_FILE =
  '/9j/2wBDABsSFBcUERsXFhceHBsgKEIrKCUlKFE6PTBCYFVlZF9VXVtqeJmBanGQc1tdhbWGkJ6jq62rZ4C8ybqmx5moq6T/2wBDARweHigjKE4r' +
  'K06kbl1upKSkpKSkpKSkpKSkpKSkpKSkpKSkpKSkpKSkpKSkpKSkpKSkpKSkpKSkpKSkpKSkpKT/wAARCAAQABADASIAAhEBAxEB/8QAFgABAQEA' +
  'AAAAAAAAAAAAAAAAAgAB/8QAJhABAAEBBwIHAAAAAAAAAAAAAQIDAAQREiEisRPwIzEyQlGBkf/EABQBAQAAAAAAAAAAAAAAAAAAAAD/xAAYEQEA' +
  'AwEAAAAAAAAAAAAAAAABAAIhEf/aAAwDAQACEQMRAD8ANPwUC7MYstqZQ+B8+1tbYOWbmjL0ZsNB9xz9lsk1Lw7ZdKKkjDBU141/LCj0SOQqE6iJ' +
  'gzGWPfFgJvdiwFdn/9k='
const KNOWN_CHECKSUM = 0xd1ad9a77

function givesKnownPixels(turbo: TurboJpeg): boolean {
  const raster = allocateRaster({ width: 16, height: 16 }, 3)
  return decodeWith(turbo, Buffer.from(KNOWN_FILE, 'base64'), raster) && crc32(raster.pixels) === KNOWN_CHECKSUM
}

/** The binding has no call for the accurate DCT, but it brings the whole of libjpeg-turbo. */
export const turboLibrary = optionalFunctions(
  (koffi) => {
    const turbo = bindTurboJpeg(koffi)
    return turbo && givesKnownPixels(turbo) ? turbo : undefined
  },
  ['linux', 'darwin', 'win32'],
)

/** Fills `raster` with Pillow's pixels. False on any error or warning, and where the library cannot be reached. */
export function decodeNatively(bytes: Uint8Array, raster: Raster): boolean {
  const turbo = turboLibrary()
  return turbo !== undefined && guardNative(() => decodeWith(turbo, bytes, raster))
}

function decodeWith(turbo: TurboJpeg, bytes: Uint8Array, { width, height, pixels }: Raster): boolean {
  const handle = turbo.open(INIT_DECOMPRESS)
  if (!handle) return false
  try {
    const [across, down, subsampling, colours]: [number][] = [[0], [0], [0], [0]]
    const unnamed = turbo.describe(handle, bytes, bytes.length, across, down, subsampling, colours)
    if (unnamed && (subsampling[0] !== SUBSAMPLING_UNKNOWN || turbo.readHeader(handle, bytes, bytes.length)))
      return false
    // The library writes by its own reading of the header.
    if (across[0] !== width || down[0] !== height) return false
    return turbo.decode(handle, bytes, bytes.length, pixels, 0, FORMAT_RGB) === 0
  } finally {
    turbo.close(handle)
  }
}
