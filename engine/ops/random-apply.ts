import { bound } from '../codegen/python-code.js'
import { defineOp } from './pipeline/op.js'
import { nestingOf } from './pipeline/nesting.js'

/** It only draws. The plan lists its ops after it, and they run if it passed. */
export const randomApply = defineOp({
  schema: ({ z, probability, op }) =>
    z.strictObject({ op: z.literal('randomApply'), p: probability, transforms: z.array(op) }),
  takes: 'nothing',
  create: (config) => (value, context) => {
    if (context.random.float() < Math.fround(config.p)) context.passed.add(nestingOf(config).gate!)
    return value
  },
  fixed: () => [],
  torch: (config) => {
    const { gate, inside } = nestingOf(config)
    return { on: 'any', code: bound('chance.draw', { p: config.p, gate, inside }) }
  },
})
