import { z } from 'zod'
import { bound } from '../../codegen/python-code.js'
import { defineSampler } from '../sampler.js'

export const shuffle = defineSampler({
  schema: z.strictObject({ kind: z.literal('shuffle') }),
  order: (_, { count, random }) => random.permutation(count),
  python: () => bound('orders.shuffled'),
})
