import { outputLength, type Axis, type Filter } from './geometry.js'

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

const SUPPORT = { bilinear: 1, bicubic: 2 }

function weigh(filter: Filter, distance: number): number {
  const x = Math.abs(distance)
  if (filter === 'bilinear') return x < 1 ? 1 - x : 0
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1
  return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0
}

/** The window position of each resampled position. Pillow adds up the step, and its rounding decides ties. */
export function nearestPositions({ length, resized }: Axis): Int32Array {
  const positions = new Int32Array(resized)
  const step = length / resized
  for (let at = 0, position = step / 2; at < resized; at++, position += step) positions[at] = position
  return positions
}

/** The most source positions that one output position can draw on. */
export function tapCount({ length, resized, filter }: Axis): number {
  if (filter === 'nearest' || length === resized) return 1
  return Math.min(length, Math.ceil(2 * SUPPORT[filter] * Math.max(1, length / resized)))
}

/** Fills `taps`, whose `count` must be at least `tapCount(axis)`. Antialiased, with Pillow's filter placement. */
export function fillTaps(axis: Axis, { count, starts, weights }: Taps): void {
  const { length, resized, filter, picks } = axis
  const outputs = outputLength(axis)
  const scale = length / resized
  const spread = Math.max(1, scale)
  const nearest = filter === 'nearest' || length === resized ? nearestPositions(axis) : undefined
  const support = filter === 'nearest' ? 0 : SUPPORT[filter] * spread
  const exact = new Float64Array(count + 1)
  weights.fill(0, 0, outputs * count)
  for (let output = 0; output < outputs; output++) {
    const position = picks ? picks[output] : output
    starts[output] = 0
    if (position < 0) continue
    if (nearest) {
      starts[output] = nearest[position]
      weights[output * count] = ONE
      continue
    }
    const centre = (position + 0.5) * scale
    const first = Math.max(0, Math.floor(centre - support + 0.5))
    const used = Math.min(Math.min(length, Math.floor(centre + support + 0.5)) - first, count)
    let total = 0
    for (let tap = 0; tap < used; tap++) exact[tap] = total += weigh(filter, (first + tap + 0.5 - centre) / spread)
    // Rounding the running total, not each weight, keeps the sum at exactly one.
    for (let tap = 0, given = 0; tap < used; tap++) {
      const reached = Math.floor((exact[tap] / total) * ONE + 0.5)
      weights[output * count + tap] = reached - given
      given = reached
    }
    starts[output] = first
  }
}

export function axisTaps(axis: Axis): Taps {
  const count = tapCount(axis)
  const outputs = outputLength(axis)
  const taps = { count, starts: new Int32Array(outputs), weights: new Int16Array(outputs * count) }
  fillTaps(axis, taps)
  return taps
}
