import type { Field, Normalisation } from '../dataset/sample.js'
import { isFloat, itemSize } from '../tensor/dtype.js'
import { finiteRange, numbersOf } from '../tensor/numbers.js'
import { Tensor } from '../tensor/tensor.js'

/** An image of the user's own as `[C, H, W]`, with the same values. Any other field's is that already. */
export function planar(image: Tensor, { view }: Pick<Field, 'view'>): Tensor {
  if (image.shape.length === 2) return image.reshape([1, ...image.shape])
  if (!view?.channelsLast || image.shape.length !== 3) return image
  const [height, width, channels] = image.shape
  const planes = Tensor.zeros(image.dtype, [channels, height, width])
  const size = itemSize(image.dtype)
  for (let channel = 0, to = 0; channel < channels; channel++) {
    for (let from = channel * size; from < image.bytes.length; from += channels * size) {
      for (let byte = 0; byte < size; byte++) planes.bytes[to++] = image.bytes[from + byte]
    }
  }
  return planes
}

/** The values of a `[C, H, W]` image before it was normalised. */
export function levelsOf(image: Tensor, normalisation?: Normalisation): Float32Array {
  const levels = new Float32Array(numbersOf(image))
  if (!normalisation) return levels
  const { mean, std } = normalisation
  const plane = levels.length / image.shape[0]
  for (let channel = 0; channel < image.shape[0]; channel++) {
    const [scale, bias] = [std[channel % std.length], mean[channel % mean.length]]
    for (let at = channel * plane; at < (channel + 1) * plane; at++) levels[at] = levels[at] * scale + bias
  }
  return levels
}

/** The uint8 `[C, H, W]` picture that an image of the user's own shows. Values of no known scale fill the range. */
export function pictureOf(image: Tensor, field: Field): Tensor {
  const planes = planar(image, field)
  if (!field.view || planes.dtype === 'uint8' || planes.shape.length !== 3) return planes
  const { normalisation } = field.view
  const levels = levelsOf(planes, normalisation)
  const [low, high] = finiteRange(levels) ?? [0, 0]
  const inUnits = normalisation !== undefined || (low >= 0 && high <= 1 && (isFloat(planes.dtype) || !field.mask))
  const [from, to] = inUnits ? [0, 1] : field.mask || (low >= 0 && high <= 255 && high > 16) ? [0, 255] : [low, high]
  const scale = 255 / (to - from || 1)
  for (let at = 0; at < levels.length; at++) levels[at] = (levels[at] - from) * scale
  return new Tensor('uint8', planes.shape, new Uint8ClampedArray(levels))
}
