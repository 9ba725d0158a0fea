import type { Raster } from '../../../media/raster.js'
import { Tensor } from '../../../tensor/tensor.js'
import type { Check } from './check.js'

const KIND = 'blank'
/** Levels of compression or sensor noise that do not make a picture. */
const NOISE = 6

function isFlat({ pixels, channels }: Raster, tolerance: number): boolean {
  for (let channel = 0; channel < channels; channel++) {
    let [low, high] = [255, 0]
    for (let at = channel; at < pixels.length; at += channels) {
      low = Math.min(low, pixels[at])
      high = Math.max(high, pixels[at])
      if (high - low > tolerance) return false
    }
  }
  return true
}

export const blank: Check = {
  kinds: [
    {
      kind: KIND,
      title: 'Blank',
      severity: 'warning',
      advice: 'These hold nothing to learn from, and are often failed downloads or placeholders.',
    },
  ],
  field({ field, raster, file, value, isMask }) {
    if (field.kind === 'audio' && value instanceof Tensor) {
      const samples = value.data as Float32Array
      if (samples.some((sample) => sample !== samples[0])) return undefined
      return { kind: KIND, message: samples.length === 0 ? 'The clip is empty.' : 'The clip is silent.' }
    }
    if (!raster || isMask) return undefined
    const colour = raster.pixels.subarray(0, raster.channels)
    // In a lossless image, values just above black may be the class numbers of a mask.
    const tolerance = file?.format !== 'JPEG' && colour.every((level) => level <= NOISE) ? 0 : NOISE
    if (!isFlat(raster, tolerance)) return undefined
    return { kind: KIND, message: `The whole image is one colour (${colour.join(', ')}).` }
  },
}
