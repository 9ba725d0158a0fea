import { BatchscopeError } from '../errors/errors.js'
import type { ImageHeader } from './codec.js'
import { unsupported } from './problems.js'
import { allocateRaster, type DecodedImage, type ImageDecodeOptions, type Raster } from './raster.js'

/** What a lossless format stores, unpacked to one array element a sample, channels interleaved. */
export interface StoredSamples extends ImageHeader {
  values: Uint8Array | Uint16Array
  /** Samples a pixel, alpha and any others included. */
  stride: number
  /** RGB triples. An index past its end is black, as in Pillow. */
  palette?: Uint8Array
}

/** Converts as Pillow's `convert("RGB")` does: alpha is dropped, not blended. Grey stays one channel. */
export function samplesToRaster(samples: StoredSamples, options: ImageDecodeOptions): DecodedImage {
  const { width, height, mode, values, stride, bitDepth } = samples
  const { indices, grey16 = 'keep' } = options
  if (mode === 'palette' && !indices) return lookUp(samples, options)
  if (mode === 'CMYK') return fromCmyk(samples, options)
  const channels = mode === 'RGB' || mode === 'RGBA' ? 3 : 1
  if (bitDepth === 16 && indices && mode !== 'grey') throw unsupported(`A mask in 16-bit ${mode}`, 'grey PNG')
  if (bitDepth === 16 && mode === 'grey' && (indices || grey16 === 'keep'))
    return { width, height, channels, pixels: values }
  if (values instanceof Uint8Array && bitDepth === 8 && stride === channels) {
    return { width, height, channels, pixels: new Uint8Array(values.buffer, values.byteOffset, values.length) }
  }
  // A mask's values are class numbers. Pillow stretches only 2-bit and 4-bit grey.
  const literal = indices && (mode === 'palette' || bitDepth === 1)
  const shift = bitDepth === 16 ? 8 : 0
  const scale = bitDepth < 8 && !literal ? 255 / ((1 << bitDepth) - 1) : 1
  const raster = allocateRaster(samples, channels, channels === 3 ? options.into : undefined)
  const { pixels } = raster
  for (let from = 0, to = 0; to < pixels.length; from += stride) {
    pixels[to++] = (values[from] >> shift) * scale
    if (channels === 1) continue
    pixels[to++] = (values[from + 1] >> shift) * scale
    pixels[to++] = (values[from + 2] >> shift) * scale
  }
  return raster
}

function lookUp(samples: StoredSamples, { into }: ImageDecodeOptions): Raster {
  const { values, stride } = samples
  const palette = new Uint8Array(256 * 3)
  palette.set(samples.palette?.subarray(0, palette.length) ?? [])
  const raster = allocateRaster(samples, 3, into)
  const { pixels } = raster
  for (let from = 0, to = 0; to < pixels.length; from += stride) {
    const entry = values[from] * 3
    pixels[to++] = palette[entry]
    pixels[to++] = palette[entry + 1]
    pixels[to++] = palette[entry + 2]
  }
  return raster
}

function fromCmyk(samples: StoredSamples, { into }: ImageDecodeOptions): Raster {
  const { values, stride, bitDepth } = samples
  const shift = bitDepth - 8
  const raster = allocateRaster(samples, 3, into)
  const { pixels } = raster
  for (let from = 0, to = 0; to < pixels.length; from += stride) {
    const white = 255 - (values[from + 3] >> shift)
    for (let channel = 0; channel < 3; channel++) {
      pixels[to++] = white - Math.round(((values[from + channel] >> shift) * white) / 255)
    }
  }
  return raster
}

export function greyToRgb(grey: Raster, into?: ImageDecodeOptions['into']): Raster {
  const raster = allocateRaster(grey, 3, into)
  const source = grey.pixels
  const { pixels } = raster
  for (let from = 0, to = 0; from < source.length; from++, to += 3) {
    pixels[to] = pixels[to + 1] = pixels[to + 2] = source[from]
  }
  return raster
}

/** A mask saved as RGB is still a mask, so long as it is grey. */
export function rgbToMask(rgb: Raster): Raster {
  const mask = allocateRaster(rgb, 1)
  const source = rgb.pixels
  for (let from = 0, to = 0; from < source.length; from += 3) {
    if (source[from] !== source[from + 1] || source[from] !== source[from + 2]) {
      throw new BatchscopeError(
        'DTYPE_MISMATCH',
        'The image is in colour and has no palette, so it has no indices.\nSave it as a palette or grey PNG, or set "decode.indices" to a list without its field. For a folder of masks, set "dataset.maskColors".',
      )
    }
    mask.pixels[to++] = source[from]
  }
  return mask
}
