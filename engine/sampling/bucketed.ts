import type { Generator } from './generator.js'

/**
 * Shuffles, sorts each pool by length, and shuffles the resulting steps. A step is one batch on every rank, so
 * ranks get similar lengths at the same time. A short last step stays last, to keep the others aligned.
 */
export function bucketedOrder(
  lengths: Float64Array,
  stepSize: number,
  poolSteps: number,
  random: Generator,
): Uint32Array {
  const pooled = random.permutation(lengths.length)
  const fullSteps = Math.floor(pooled.length / stepSize)
  // The leftover is cut before sorting, or `dropLast` would always drop long samples.
  const whole = pooled.subarray(0, fullSteps * stepSize)
  for (let start = 0; start < whole.length; start += stepSize * poolSteps) {
    whole.subarray(start, start + stepSize * poolSteps).sort((a, b) => lengths[a] - lengths[b])
  }
  const order = pooled.slice()
  random.permutation(fullSteps).forEach((step, at) => {
    order.set(pooled.subarray(step * stepSize, (step + 1) * stepSize), at * stepSize)
  })
  return order
}
