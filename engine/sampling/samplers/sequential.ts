import { z } from 'zod'
import { bound } from '../../codegen/python-code.js'
import { identity } from '../generator.js'
import { defineSampler } from '../sampler.js'

export const sequential = defineSampler({
  schema: z.strictObject({ kind: z.literal('sequential') }),
  order: (_, { count }) => identity(count),
  python: () => bound('orders.sequential'),
})
