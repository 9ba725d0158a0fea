import { z } from 'zod'
import { bound } from '../../codegen/python-code.js'
import type { FieldKind } from '../../dataset/sample.js'
import type { Generator } from '../generator.js'
import { defineSampler } from '../sampler.js'

/** How the PyTorch export measures each kind of field, before its transforms. */
const LENGTHS: Record<FieldKind, string> = {
  image: 'orders.image_length',
  audio: 'orders.audio_length',
  tensor: 'orders.tensor_length',
  any: 'orders.tensor_length',
  label: 'float',
  number: 'float',
  text: 'len',
  bytes: 'len',
  json: 'len',
}

/**
 * Shuffles, sorts each pool by length, and shuffles the resulting steps. A step is one batch on every rank, so
 * ranks get similar lengths at the same time. A short last step stays last, to keep the others aligned.
 */
function bucketedOrder(lengths: Float64Array, stepSize: number, poolSteps: number, random: Generator): Uint32Array {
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

export const bucketed = defineSampler({
  schema: z.strictObject({
    kind: z.literal('bucketed'),
    field: z.string().describe('The field whose length groups the samples.'),
    poolBatches: z.int().min(1).default(50).describe('How many batches are sorted by length together.'),
  }),
  measure: ({ field }) => ({ of: 'length', key: 'field', from: field }),
  order: ({ poolBatches }, { measures, stepSize, random }) => bucketedOrder(measures, stepSize, poolBatches, random),
  python({ field, poolBatches }, { fields, decoded, countsTokens }) {
    if (countsTokens) return bound('orders.bucketed', { pool_batches: poolBatches })
    const { kind } = fields.find(({ name }) => name === field)!
    const length = bound(LENGTHS[kind === 'image' && decoded ? 'tensor' : kind])
    return bound('orders.bucketed', { field, length, pool_batches: poolBatches })
  },
})
