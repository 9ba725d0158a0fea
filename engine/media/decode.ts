import type { DecodeConfig } from '../dataset/options.js'
import { Encoded, type RawValue, type Value } from '../dataset/sample.js'
import { Tensor } from '../tensor/tensor.js'
import { decodeImage } from './image.js'
import type { Raster } from './raster.js'
import { decodeWav } from './wav.js'

/** A uint8 `[C, H, W]` tensor with memory of its own. */
export function rasterToTensor({ width, height, channels, pixels }: Raster): Tensor<'uint8'> {
  const tensor = Tensor.zeros('uint8', [channels, height, width])
  const planes = tensor.bytes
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

/** Turns the bytes of an image or audio file into a tensor. Any other value is returned as it is. */
export function decodeValue(raw: RawValue, field: string, { jpeg, exif, indices }: DecodeConfig): Value {
  if (!(raw instanceof Encoded)) return raw
  if (raw.media === 'audio') return decodeWav(raw.bytes).samples
  return rasterToTensor(decodeImage(raw.bytes, { jpeg, exif, indices: indices?.includes(field) }))
}
