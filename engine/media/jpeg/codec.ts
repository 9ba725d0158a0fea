import { asBuffer } from '../../runtime/memory.js'
import type { ImageCodec } from '../codec.js'
import { withTurboJpeg } from '../native.js'
import { corrupt, truncated, unsupported } from '../problems.js'
import { allocateRaster, type DecodedImage, type ImageDecodeOptions, type Raster } from '../raster.js'
import { samplesToRaster } from '../samples.js'
import { isEntropyDamaged } from './entropy.js'
import { checkJpegLength, readJpegHeader, readJpegOrientation, type JpegHeader } from './header.js'
import { tidyJpeg } from './tidy.js'
import { decodeNatively } from './turbo.js'
import { decodeInWasm, type WasmTarget } from './wasm.js'

/** False on any error or warning: the native decoders do not say which they met. */
function decodeQuickly(bytes: Buffer, raster: Raster, { jpeg, indices }: ImageDecodeOptions): boolean {
  const { pixels } = raster
  if (jpeg === 'exact' || indices) return decodeNatively(bytes, raster)
  return withTurboJpeg((turbo) => {
    try {
      return turbo.decompressSync(bytes, asBuffer(pixels), { format: turbo.FORMAT_RGB }).size === pixels.length
    } catch {
      return false
    }
  })
}

/** Tells harmless oddities, which Pillow reads too, from damage. */
function decodeCarefully(bytes: Buffer, header: JpegHeader, target: WasmTarget, options: ImageDecodeOptions): void {
  const tidy = tidyJpeg(bytes, header)
  if (header.arithmetic) throw unsupported('Arithmetic-coded JPEG')
  const warning = decodeInWasm(tidy, target)
  if (warning === undefined) return
  if (/premature end/i.test(warning)) throw truncated('JPEG', 'its compressed data ends before the picture does')
  if (!warning.includes('extraneous bytes')) throw corrupt('JPEG', `libjpeg reports "${warning}"`)
  if (isEntropyDamaged(tidy, header)) throw corrupt('JPEG', 'its compressed data is damaged')
  options.onFlaw?.('The JPEG has bytes left over after its compressed data, which may be padding or damage.')
}

function decodeCmyk(bytes: Buffer, header: JpegHeader, options: ImageDecodeOptions): DecodedImage {
  const pixels = new Uint8Array(header.width * header.height * 4)
  decodeCarefully(bytes, header, { ...header, channels: 4, pixels }, options)
  // Adobe stores inks inverted, and Pillow takes every CMYK JPEG to do so.
  for (let at = 0; at < pixels.length; at++) pixels[at] ^= 0xff
  return samplesToRaster({ ...header, values: pixels, stride: 4 }, options)
}

/** A file of several scans must be read whole before its first row, so there is little to leave out. */
export function decodesInRegions({ mode, arithmetic, interleaved, progressive }: JpegHeader): boolean {
  return mode !== 'CMYK' && !arithmetic && interleaved && !progressive
}

export const jpeg: ImageCodec<JpegHeader> = {
  format: 'JPEG',
  extensions: ['jpg', 'jpeg', 'jpe', 'jfif'],
  matches: (bytes) => bytes[0] === 0xff && bytes[1] === 0xd8,
  readHeader: readJpegHeader,
  orientation: readJpegOrientation,
  // Several scans need all their coefficients kept.
  bytesAPixel: (header) => (decodesInRegions(header) ? 6 : 14),
  decode(bytes, header, options) {
    checkJpegLength(bytes, header)
    if (header.mode === 'CMYK') return decodeCmyk(bytes, header, options)
    const raster = allocateRaster(header, 3, options.into)
    // libjpeg would paint a component that has no scan grey, without a warning.
    if (!header.interleaved) tidyJpeg(bytes, header)
    if (header.arithmetic || !decodeQuickly(bytes, raster, options)) decodeCarefully(bytes, header, raster, options)
    return raster
  },
}
