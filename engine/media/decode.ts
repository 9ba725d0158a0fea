import type { DecodeConfig } from '../dataset/options.js'
import { Encoded, type Field, type RawValue, type Value } from '../dataset/sample.js'
import { Tensor } from '../tensor/tensor.js'
import { imageOptions } from './field.js'
import { decodeImage } from './image.js'
import { hasEightBits, type DecodedImage } from './raster.js'
import { decodeWav } from './wav.js'

/** A `[C, H, W]` tensor with memory of its own. */
export function imageToTensor(image: DecodedImage): Tensor {
  const { width, height, channels, pixels } = image
  const tensor = Tensor.zeros(hasEightBits(image) ? 'uint8' : 'uint16', [channels, height, width])
  const planes = tensor.data
  const area = width * height
  if (channels === 1) {
    planes.set(pixels.subarray(0, area))
    return tensor
  }
  for (let from = 0, to = 0; to < area; to++) {
    planes[to] = pixels[from++]
    planes[to + area] = pixels[from++]
    planes[to + 2 * area] = pixels[from++]
  }
  return tensor
}

/** Turns an image or audio file into a tensor, at its own bit depth or rate. Any other value is returned as it is. */
export function decodeValue(raw: RawValue, field: Field, decode: DecodeConfig): Value {
  if (!(raw instanceof Encoded)) return raw
  if (raw.media === 'audio') return decodeWav(raw.bytes).samples
  return imageToTensor(decodeImage(raw.bytes, imageOptions(field, decode)))
}
