import type { OpConfig } from '../../ops/registry.js'
import { finiteRange, numbersOf } from '../../inspect/tensor-values.js'
import { isFloat } from '../../tensor/dtype.js'
import { Tensor } from '../../tensor/tensor.js'

/** Rounding in a 16-bit float moves a level by up to about this much. */
const SLACK = 2

/** The scale and offset that take one channel's values back through every `normalize`. */
function inverse(ops: OpConfig[], channel: number): { scale: number; offset: number } {
  const own = (given: number | number[]): number => [given].flat()[channel] ?? [given].flat()[0]
  let [scale, offset] = [1, 0]
  let held = 'uint8'
  for (const op of ops) {
    if (op.op === 'cast') held = op.dtype
    if (op.op !== 'normalize') continue
    if (held === 'uint8') scale *= 255
    offset += scale * own(op.mean)
    scale *= own(op.std)
    held = 'float32'
  }
  return { scale, offset }
}

/** Turns one `[C, H, W]` sample of a batch back into the uint8 levels that `ops` started from. */
export function toLevels(sample: Tensor, ops: OpConfig[]): Tensor {
  if (sample.dtype === 'uint8') return sample
  const values = numbersOf(sample)
  const [channels] = sample.shape
  const plane = values.length / channels
  const levels = new Float32Array(values.length)
  for (let channel = 0; channel < channels; channel++) {
    const { scale, offset } = inverse(ops, channel)
    for (let at = channel * plane; at < (channel + 1) * plane; at++) levels[at] = values[at] * scale + offset
  }
  // A module may scale values in any way, and then the best that can be done is to fit them to the screen.
  if (ops.length === 0 || ops.some(({ op }) => op === 'module')) {
    const [low, high] = finiteRange(levels) ?? [0, 0]
    const fits = low >= -SLACK && high <= 255 + SLACK && (high > 1 || !isFloat(sample.dtype))
    const [from, to] = low >= 0 && high <= 1 ? [0, 1] : [low, high]
    if (!fits) levels.forEach((level, at) => (levels[at] = (255 * (level - from)) / (to - from || 1)))
  }
  return new Tensor('uint8', sample.shape, new Uint8ClampedArray(levels))
}
