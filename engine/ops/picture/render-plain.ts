import { integerRange, isFloat, isInteger, itemSize } from '../../tensor/dtype.js'
import { roundHalfEven } from '../../tensor/half.js'
import { Tensor } from '../../tensor/tensor.js'
import { isWhole, outputLength, type Axis, type Geometry } from './geometry.js'
import { AxisFilter, copiesPixels, nearestPositions } from './taps.js'

/** Sees a `[C, H, W]` tensor as [outer, along, inner], where `along` is the axis at `dimension`. */
function split(shape: readonly number[], dimension: 1 | 2): [outer: number, along: number, inner: number] {
  return dimension === 1 ? [shape[0], shape[1], shape[2]] : [shape[0] * shape[1], shape[2], 1]
}

/** Moves bytes, so that every dtype stays exact. */
function copyAlong(source: Tensor, axis: Axis, dimension: 1 | 2): Tensor {
  const outputs = outputLength(axis)
  const result = Tensor.zeros(source.dtype, source.shape.with(dimension, outputs), source.quantization)
  const [outer, along, inner] = split(source.shape, dimension)
  const run = inner * itemSize(source.dtype)
  const nearest = nearestPositions(axis)
  for (let line = 0; line < outer; line++) {
    for (let output = 0; output < outputs; output++) {
      const position = axis.picks?.[output] ?? output
      if (position < 0) continue
      const from = (line * along + axis.start + nearest[position]) * run
      const to = (line * outputs + output) * run
      for (let byte = 0; byte < run; byte++) result.bytes[to + byte] = source.bytes[from + byte]
    }
  }
  return result
}

function filterAlong(source: Tensor, axis: Axis, dimension: 1 | 2): Tensor {
  const outputs = outputLength(axis)
  const values = source.cast('float64').data
  const result = Tensor.zeros('float64', source.shape.with(dimension, outputs))
  const sums = result.data
  const [outer, along, inner] = split(source.shape, dimension)
  const filter = new AxisFilter(axis)
  for (let output = 0; output < outputs; output++) {
    const position = axis.picks?.[output] ?? output
    if (position < 0) continue
    const first = axis.start + filter.moveTo(position)
    const { weights, total } = filter
    for (let line = 0; line < outer; line++) {
      for (let tap = 0; tap < weights.length; tap++) {
        if (weights[tap] === 0) continue
        const from = (line * along + first + tap) * inner
        const to = (line * outputs + output) * inner
        for (let at = 0; at < inner; at++) sums[to + at] += (values[from + at] * weights[tap]) / total
      }
    }
  }
  return roundedLike(source, result)
}

/** Blended values in the dtype of their source. It overwrites `blended`. */
export function roundedLike({ dtype, quantization }: Tensor, blended: Tensor<'float64'>): Tensor {
  if (!isFloat(dtype) && !quantization) {
    // Bicubic weights overshoot, and a level past white must not wrap around to black.
    const [lowest, beyond] = isInteger(dtype) ? integerRange(dtype) : [0, 2]
    const round = dtype === 'uint8' ? Math.round : roundHalfEven
    blended.data.forEach((sum, at, sums) => (sums[at] = Math.max(lowest, Math.min(beyond - 1, round(sum)))))
  }
  return blended.cast(dtype, quantization)
}

/** Renders a `[C, H, W]` tensor of any dtype in plain TypeScript. It is also the reference for the SIMD kernel. */
export function renderPlain(source: Tensor, { x, y }: Geometry): Tensor {
  if (isWhole(x, source.shape[2]) && isWhole(y, source.shape[1])) return source.clone()
  const across = (copiesPixels(x) ? copyAlong : filterAlong)(source, x, 2)
  return (copiesPixels(y) ? copyAlong : filterAlong)(across, y, 1)
}
