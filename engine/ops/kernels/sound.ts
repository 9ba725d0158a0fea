import type { Shape } from '../../tensor/shape.js'
import { Tensor } from '../../tensor/tensor.js'
import type { SincFilter } from '../audio/sinc.js'
import { kernel, kernelInput, layOut } from './memory.js'

/** Filters along the last axis into a tensor of `shape`, with silence beyond both ends. */
export function resample(sound: Tensor<'float32'>, filter: SincFilter, shape: Shape): Tensor<'float32'> {
  const { from, to, taps, reach, weights } = filter
  const result = Tensor.zeros('float32', shape)
  const [frames, count] = [sound.shape.at(-1)!, shape.at(-1)!]
  const padded = reach + frames + taps
  kernelInput(4 * padded)
  const [source, weightsAt, target] = layOut(4 * padded, weights.byteLength, 4 * count)
  const { polyphase, memory } = kernel()
  const line = new Float32Array(memory.buffer, source, padded).fill(0, 0, reach).fill(0, reach + frames)
  new Float32Array(memory.buffer, weightsAt).set(weights)
  for (let channel = 0; channel * count < result.size; channel++) {
    line.set(sound.data.subarray(channel * frames, (channel + 1) * frames), reach)
    polyphase(source, weightsAt, taps, from, to, target, count)
    result.data.set(new Float32Array(memory.buffer, target, count), channel * count)
  }
  return result
}

export function logarithm({ bytes, size }: Tensor<'float32'>, least: number, factor: number): void {
  const values = kernelInput(bytes.length)
  values.set(bytes)
  kernel().scaledLog(0, size, least, factor / Math.LN10)
  bytes.set(values)
}
