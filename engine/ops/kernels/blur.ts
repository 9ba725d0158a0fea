import { copyBytes, copyOf } from '../../runtime/memory.js'
import { Tensor } from '../../tensor/tensor.js'
import type { Picture } from '../picture/picture.js'
import { roundedLike } from '../picture/render-plain.js'
import { padding } from '../picture/step.js'
import { kernel, layOut } from './memory.js'

/** Filters a picture along x and y in float32, with its edges mirrored. Each axis has an odd number of weights. */
export function blur(picture: Picture, across: Float32Array, down: Float32Array): Tensor {
  const { width, height, channels, shape } = picture
  const [reachX, reachY] = [across.length >> 1, down.length >> 1]
  const padded = picture.withStep(padding(picture, [reachX, reachY, reachX, reachY], 'reflect', [0])).toTensor()
  const isLevels = padded.dtype === 'uint8'
  const given = isLevels || padded.dtype === 'float32' ? padded : padded.cast('float32')
  const [stride, paddedArea, size] = [width + 2 * reachX, padded.size / channels, channels * width * height]
  const sizes = [given.bytes.length, 4 * paddedArea, 4 * stride, across.byteLength, down.byteLength, 4 * size]
  const [source, floats, line, acrossAt, downAt, target] = layOut(...sizes)
  const { convolve, scaleLevels, roundLevels, memory } = kernel()
  const heap = new Uint8Array(memory.buffer)
  copyBytes(heap, source, given.bytes)
  new Float32Array(memory.buffer, acrossAt).set(across)
  new Float32Array(memory.buffer, downAt).set(down)
  for (let channel = 0; channel < channels; channel++) {
    if (isLevels) scaleLevels(source + channel * paddedArea, paddedArea, floats, 1, 0)
    const plane = isLevels ? floats : source + 4 * channel * paddedArea
    for (let y = 0; y < height; y++) {
      convolve(plane + 4 * y * stride, stride, 4 * stride, downAt, down.length, line)
      convolve(line, width, 4, acrossAt, across.length, target + 4 * (channel * height + y) * width)
    }
  }
  if (isLevels) {
    roundLevels(target, size, source)
    return new Tensor('uint8', shape, copyOf(heap.subarray(source, source + size)))
  }
  const blurred = new Tensor('float32', shape, copyOf(heap.subarray(target, target + 4 * size)))
  return padded.dtype === 'float32' ? blurred : roundedLike(padded, blurred.cast('float64'))
}
