import { z } from 'zod'
import { schemaKit } from '../pipeline/schema-kit.js'

export const MOST_CLASSES = 2 ** 20

function mixSchema<Name extends string>(name: Name) {
  return z.strictObject({
    op: z.literal(name),
    alpha: z.number().min(1e-6).max(1e6).default(1).describe('Shares are drawn from Beta(alpha, alpha).'),
    numClasses: z.int().min(1).max(MOST_CLASSES).optional().describe("By default, the dataset's number of classes."),
  })
}

const [mixUp, cutMix] = [mixSchema('mixUp'), mixSchema('cutMix')]

const randomChoice = z
  .strictObject({
    op: z.literal('randomChoice'),
    p: z.array(z.number().min(0)).optional().describe('A weight for each op. By default they are equally likely.'),
    transforms: z.array(z.discriminatedUnion('op', [mixUp, cutMix])).min(1),
  })
  .refine(({ p, transforms }) => !p || (p.length === transforms.length && p.some(Boolean)), {
    path: ['p'],
    message: 'must have one weight for each of "transforms", and one of them above 0',
  })

const randomApply = z.strictObject({
  op: z.literal('randomApply'),
  p: schemaKit.probability,
  transforms: z.array(z.discriminatedUnion('op', [mixUp, cutMix, randomChoice])).min(1),
})

export const batchOpSchemas = { mixUp, cutMix, randomChoice, randomApply }

export const batchOpSchema = z.discriminatedUnion('op', [mixUp, cutMix, randomChoice, randomApply])

export type BatchOp = z.output<typeof batchOpSchema>
