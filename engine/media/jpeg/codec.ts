import { asBuffer } from '../../runtime/memory.js'
import type { ImageCodec } from '../codec.js'
import { withTurboJpeg } from '../native.js'
import { corrupt, truncated, unsupported } from '../problems.js'
import { allocateRaster, type ImageDecodeOptions, type Raster } from '../raster.js'
import { samplesToRaster } from '../samples.js'
import { isEntropyDamaged } from './entropy.js'
import { decodeExactly, type ExactTarget } from './exact.js'
import { checkJpegLength, readJpegHeader, readJpegOrientation, type JpegHeader } from './header.js'
import { tidyJpeg } from './tidy.js'

/** False on any error or warning: this decoder does not say which it met. */
function decodeQuickly(bytes: Buffer, { pixels }: Raster): boolean {
  return withTurboJpeg((turbo) => {
    try {
      return turbo.decompressSync(bytes, asBuffer(pixels), { format: turbo.FORMAT_RGB }).size === pixels.length
    } catch {
      return false
    }
  })
}

/** Tells harmless oddities, which Pillow reads too, from damage. */
function decodeCarefully(bytes: Buffer, header: JpegHeader, target: ExactTarget, options: ImageDecodeOptions): void {
  const tidy = tidyJpeg(bytes, header)
  if (header.arithmetic) throw unsupported('Arithmetic-coded JPEG')
  const warning = decodeExactly(tidy, target)
  if (warning === undefined) return
  if (/premature end/i.test(warning)) throw truncated('JPEG', 'its compressed data ends before the picture does')
  if (!warning.includes('extraneous bytes')) throw corrupt('JPEG', `libjpeg reports "${warning}"`)
  if (isEntropyDamaged(tidy, header)) throw corrupt('JPEG', 'its compressed data is damaged')
  options.onFlaw?.('The JPEG has bytes left over after its compressed data, which may be padding or damage.')
}

function decodeCmyk(bytes: Buffer, header: JpegHeader, options: ImageDecodeOptions): Raster {
  const pixels = new Uint8Array(header.width * header.height * 4)
  decodeCarefully(bytes, header, { ...header, channels: 4, pixels }, options)
  // Adobe stores inks inverted, and Pillow takes every CMYK JPEG to do so.
  for (let at = 0; at < pixels.length; at++) pixels[at] ^= 0xff
  return samplesToRaster({ ...header, values: pixels, stride: 4 }, options)
}

function takesFastDecoder({ mode, arithmetic }: JpegHeader, options: ImageDecodeOptions): boolean {
  return options.jpeg === 'fast' && !options.indices && !arithmetic && mode !== 'CMYK'
}

/** A file of several scans must be read whole before its first row, so there is little to leave out. */
export function decodesInRegions(bytes: Buffer, header: JpegHeader, options: ImageDecodeOptions): boolean {
  checkJpegLength(bytes, header)
  return takesFastDecoder(header, options) && header.interleaved && !header.progressive
}

export const jpeg: ImageCodec<JpegHeader> = {
  format: 'JPEG',
  extensions: ['jpg', 'jpeg', 'jpe', 'jfif'],
  matches: (bytes) => bytes[0] === 0xff && bytes[1] === 0xd8,
  readHeader: readJpegHeader,
  orientation: readJpegOrientation,
  decode(bytes, header, options) {
    checkJpegLength(bytes, header)
    if (header.mode === 'CMYK') return decodeCmyk(bytes, header, options)
    const raster = allocateRaster(header, 3, options.allocate)
    // libjpeg would paint a component that has no scan grey, without a warning.
    if (!header.interleaved) tidyJpeg(bytes, header)
    const quick = takesFastDecoder(header, options)
    if (!(quick && decodeQuickly(bytes, raster))) decodeCarefully(bytes, header, raster, options)
    return raster
  },
}
