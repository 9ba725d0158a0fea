import { Tensor } from '../../tensor/tensor.js'
import { Picture } from '../picture/picture.js'
import { roundedLike } from '../picture/render-plain.js'
import { padding } from '../picture/step.js'
import { kernel, layOutAfter } from './memory.js'

/** Weights of 0 add nothing to levels. They do spread a float's NaN. */
function withoutZeros(weights: Float32Array): Float32Array {
  return weights.subarray(weights.findIndex(Boolean), weights.findLastIndex(Boolean) + 1)
}

/** Filters a picture along x and y in float32, with its edges mirrored. Each axis has an odd number of weights. */
export function blur(picture: Picture, ...weights: [across: Float32Array, down: Float32Array]): Picture {
  const { width, height, channels, flat } = picture
  const isLevels = picture.hasLevels
  const [across, down] = isLevels ? weights.map(withoutZeros) : weights
  const [reachX, reachY] = [across.length >> 1, down.length >> 1]
  const padded = picture.withStep(padding(picture, [reachX, reachY, reachX, reachY], 'reflect', [0])).lend()
  const given = isLevels || padded.dtype === 'float32' ? padded : padded.cast('float32')
  const [stride, paddedArea, itemSize] = [width + 2 * reachX, padded.size / channels, isLevels ? 1 : 4]
  const targetBytes = channels * height * width * itemSize
  const sizes = [4 * paddedArea, 4 * stride, 4 * width, across.byteLength, down.byteLength, targetBytes]
  const [source, floats, line, blurredLine, acrossAt, downAt, target] = layOutAfter(given.bytes, ...sizes)
  const { convolve, scaleLevels, roundLevels, memory } = kernel()
  new Float32Array(memory.buffer, acrossAt).set(across)
  new Float32Array(memory.buffer, downAt).set(down)
  for (let channel = 0; channel < channels; channel++) {
    if (isLevels) scaleLevels(source + channel * paddedArea, paddedArea, floats, 1, 0)
    const plane = isLevels ? floats : source + 4 * channel * paddedArea
    for (let y = 0; y < height; y++) {
      const row = target + (channel * height + y) * width * itemSize
      convolve(plane + 4 * y * stride, stride, 4 * stride, downAt, down.length, line)
      convolve(line, width, 4, acrossAt, across.length, isLevels ? blurredLine : row)
      if (isLevels) roundLevels(blurredLine, width, row)
    }
  }
  const lent = new Tensor(given.dtype, [channels, height, width], new Uint8Array(memory.buffer, target, targetBytes))
  const blurred = isLevels ? lent : lent.clone()
  return Picture.fromPlanes(given === padded ? blurred : roundedLike(padded, blurred.cast('float64')), flat)
}
