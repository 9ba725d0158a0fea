import { z } from 'zod'
import { bound } from '../../codegen/python-code.js'
import { defineSampler, numSamples } from '../sampler.js'
import { drawWithReplacement } from './weighted.js'

/** Gives every class the same total weight. */
function balancedWeights(labels: Float64Array): Float64Array {
  const counts = new Map<number, number>()
  for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1)
  return labels.map((label) => 1 / counts.get(label)!)
}

export const classBalanced = defineSampler({
  schema: z.strictObject({ kind: z.literal('classBalanced'), field: z.string().default('label'), numSamples }),
  measure: ({ field }) => ({ of: 'class', key: 'field', from: field }),
  order: (_, { measures, count, random }) => drawWithReplacement(balancedWeights(measures), count, random),
  python: ({ field }) => bound('orders.class_balanced', { field }),
})
