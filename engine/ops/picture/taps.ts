import { outputLength, type Axis } from './geometry.js'

/** Weights are fixed-point numbers with this many fraction bits, and each output position's sum to exactly one. */
export const WEIGHT_BITS = 14
const ONE = 1 << WEIGHT_BITS

/**
 * An axis as a linear filter: output i is the sum over t of `weights[i × count + t] × window[starts[i] + t]`,
 * rounded and clamped to 8 bits. Taps past the window's end have weight 0. As in Pillow, x is filtered before y.
 */
export interface Taps {
  count: number
  starts: Int32Array
  weights: Int16Array
}

const SUPPORT = { nearest: 0, corner: 0, bilinear: 1, bicubic: 2 }

function cubic(x: number): number {
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1
  return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0
}

/** The window position of each resampled position. Pillow adds up the step, and its rounding decides ties. */
export function nearestPositions({ length, resized, filter }: Axis): Int32Array {
  const positions = new Int32Array(resized)
  const step = length / resized
  if (filter === 'corner') return positions.map((_, at) => Math.min(Math.fround(at * Math.fround(step)), length - 1))
  for (let at = 0, position = step / 2; at < resized; at++, position += step) positions[at] = position
  return positions
}

/** Whether each output is one source pixel, unmixed. */
export function copiesPixels({ length, resized, filter }: Axis): boolean {
  return SUPPORT[filter] === 0 || length === resized
}

/** The most source positions that one output position can draw on. */
export function tapCount(axis: Axis): number {
  const { length, resized, filter } = axis
  if (copiesPixels(axis)) return 1
  return Math.min(length, Math.ceil(2 * SUPPORT[filter] * Math.max(1, length / resized)))
}

/** Pillow's antialiased filter along one axis. */
export class AxisFilter {
  /** The weights of the last position, which are yet to be divided by `total`. */
  readonly weights: number[]
  total = 0
  private readonly length: number
  private readonly scale: number
  private readonly support: number
  private readonly step: number
  private readonly isCubic: boolean

  constructor(axis: Axis) {
    this.length = axis.length
    this.scale = axis.length / axis.resized
    this.support = SUPPORT[axis.filter] * Math.max(1, this.scale)
    this.step = 1 / Math.max(1, this.scale)
    this.isCubic = axis.filter === 'bicubic'
    this.weights = Array.from({ length: tapCount(axis) }, () => 0)
  }

  /** Weighs one resampled position, and returns the window position of its first tap. */
  moveTo(position: number): number {
    const { weights, step, length } = this
    const centre = (position + 0.5) * this.scale
    const edge = centre - this.support + 0.5
    const first = edge > 0 ? edge | 0 : 0
    let total = 0
    for (let tap = 0; tap < weights.length; tap++) {
      const distance = Math.abs((first + tap + 0.5 - centre) * step)
      const weight = this.isCubic ? cubic(distance) : (1 - distance + Math.abs(1 - distance)) / 2
      total += weights[tap] = first + tap < length ? weight : 0
    }
    this.total = total
    return first
  }
}

/** How many source pixels the filter reaches to each side, before any shrinking widens it. */
export function reachOf(axis: Axis): number {
  return copiesPixels(axis) ? 0 : SUPPORT[axis.filter]
}

/**
 * For each output, the resampled position that it shows or, where it copies a pixel, that pixel's place in the window.
 * Padding is −1, and null stands for 0, 1, 2 and so on.
 */
export function sourcePositions(axis: Axis): ArrayLike<number> | null {
  if (reachOf(axis) > 0 || axis.length === axis.resized) return axis.picks
  const nearest = nearestPositions(axis)
  return axis.picks?.map((position) => (position < 0 ? -1 : nearest[position])) ?? nearest
}

/** For the shaders. The SIMD kernel works out the same taps. */
export function axisTaps(axis: Axis): Taps {
  const count = tapCount(axis)
  const starts = new Int32Array(outputLength(axis))
  const weights = new Int16Array(starts.length * count)
  const positions = sourcePositions(axis)
  const filter = copiesPixels(axis) ? undefined : new AxisFilter(axis)
  for (let output = 0; output < starts.length; output++) {
    const position = positions ? positions[output] : output
    if (position < 0) continue
    if (!filter) {
      starts[output] = position
      weights[output * count] = ONE
      continue
    }
    starts[output] = filter.moveTo(position)
    const exact = filter.weights
    const unit = ONE / filter.total
    // Rounding the running total, not each weight, keeps the sum at exactly one. The offset makes `| 0` a floor.
    for (let tap = 0, sum = 0, given = ONE; tap < exact.length; tap++) {
      const reached = ((sum += exact[tap]) * unit + ONE + 0.5) | 0
      weights[output * count + tap] = reached - given
      given = reached
    }
  }
  return { count, starts, weights }
}
