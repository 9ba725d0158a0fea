import type { Field } from '../../dataset/sample.js'
import { valueMap } from '../../ops/pipeline/value-map.js'
import type { OpConfig } from '../../ops/registry.js'
import { finiteRange, numbersOf } from '../../tensor/numbers.js'
import { isFloat } from '../../tensor/dtype.js'
import { Tensor } from '../../tensor/tensor.js'

/** Rounding in a 16-bit float moves a level by up to about this much. */
const SLACK = 2

/** Turns one `[C, H, W]` sample of a batch back into the uint8 levels of `field`, which `ops` started from. */
export function toLevels(sample: Tensor, ops: OpConfig[], field: Field): Tensor {
  if (sample.dtype === 'uint8') return sample
  const levels = new Float32Array(numbersOf(sample))
  const [channels] = sample.shape
  const plane = levels.length / channels
  const applied = valueMap(ops, field, channels)
  applied?.scale.forEach((scale, channel) => {
    const bias = applied.bias[channel]
    for (let at = channel * plane; at < (channel + 1) * plane; at++) levels[at] = (levels[at] - bias) / scale
  })
  // A module may scale values in any way, and 16-bit grey seldom fills its range, so those are fitted to the screen.
  if (!applied || (field.dtype !== 'uint8' && !field.mask)) {
    const [low, high] = finiteRange(levels) ?? [0, 0]
    const fits =
      field.dtype !== 'uint16' && low >= -SLACK && high <= 255 + SLACK && (high > 1 || !isFloat(sample.dtype))
    const [from, to] = low >= 0 && high <= 1 ? [0, 1] : [low, high]
    if (!fits) levels.forEach((level, at) => (levels[at] = (255 * (level - from)) / (to - from || 1)))
  }
  return new Tensor('uint8', sample.shape, new Uint8ClampedArray(levels))
}
