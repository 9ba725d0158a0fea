import type { Field } from '../dataset/sample.js'
import { BatchscopeError } from '../errors/errors.js'
import { formatCount } from '../errors/wording.js'
import { hasEightBits, type DecodedImage } from './raster.js'

// A field's bit depth and sample rate come from a few of its files, so the loader holds every other file to them.

const LISTED = 'a health check lists them'

function mixed(message: string): BatchscopeError {
  return new BatchscopeError('MEDIA_MIXED', message)
}

/** The image in its field's dtype. Only class numbers mean the same in 8 bits and in 16. */
export function conformImage(image: DecodedImage, { dtype, mask, shape }: Field): DecodedImage {
  const eight = hasEightBits(image)
  if (eight === (dtype !== 'uint16')) return image
  if (!mask || shape[0] !== 1) {
    const [own, others] = eight ? ['8-bit', '16-bit grey'] : ['16-bit grey', '8-bit']
    throw mixed(
      `The image is ${own}, and others in its field are ${others}.\n` +
        `Set "decode.grey16" to "scale" to load them all as 8-bit RGB, or exclude the odd ones: ${LISTED}.`,
    )
  }
  if (eight) return { ...image, pixels: new Uint16Array(image.pixels) }
  const large = image.pixels.find((value) => value > 255)
  if (large === undefined) return { ...image, pixels: new Uint8Array(image.pixels) }
  throw mixed(
    `The 16-bit mask holds the value ${large}, and others in its field are 8-bit.\n` +
      `Save all the masks with 16 bits, or exclude the odd ones: ${LISTED}.`,
  )
}

export function checkSampleRate(own: number, { sampleRate }: Field): void {
  if (own === sampleRate) return
  if (sampleRate === undefined) {
    throw mixed(
      `The field's sample rate is not known, since the clips that were tried could not be read.\nSet "decode.sampleRate". This clip's is ${own}.`,
    )
  }
  throw mixed(
    `The clip's sample rate is ${formatCount(own)} Hz, and its field's is ${formatCount(sampleRate)} Hz.\n` +
      `Start the field's transforms with { "op": "resample", "rate": ${sampleRate} }, or exclude the odd ones: ${LISTED}. ` +
      `"decode.sampleRate" sets the field's rate.`,
  )
}
