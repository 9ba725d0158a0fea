import { unsupported } from '../codegen/python-code.js'
import type { Value } from '../dataset/sample.js'
import type { Generator } from '../sampling/generator.js'
import { defineOp, misfit } from './pipeline/op.js'

/** The sample's seeded generator. Called, it gives `torch.rand(1)`. */
export type Random = (() => number) & Pick<Generator, 'float' | 'double' | 'uniform' | 'below' | 'permutation'>

export interface TransformContext {
  index: number
  epoch: number
  field: string
  /** False in an evaluation split that takes its ops from training. Drawing from `random` is then an error. */
  training: boolean
  random: Random
  /** The op's `options`. */
  options: unknown
}

/** The default export of a `module` op. The value is the module's own copy, which it may change. */
export type Transform = (value: Value, context: TransformContext) => unknown

function callable(generator: () => Generator): Random {
  return Object.assign(() => generator().float(), {
    float: () => generator().float(),
    double: () => generator().double(),
    uniform: (low: number, high: number) => generator().uniform(low, high),
    below: (count: number) => generator().below(count),
    permutation: (count: number) => generator().permutation(count),
  })
}

export const module = defineOp({
  schema: ({ z }) =>
    z.strictObject({
      op: z.literal('module'),
      path: z.string().min(1).describe('An ES module whose default export maps (value, context) to the new value.'),
      options: z.json().optional().describe('Handed to the module as context.options.'),
      training: z
        .boolean()
        .optional()
        .describe('Whether the module may draw random numbers. By default it may, except in an evaluation split.'),
    }),
  paths: { path: 'module' },
  takes: 'anything',
  output: (_, { castFrom, ...field }) => ({ ...field, kind: field.kind === 'image' ? 'image' : 'any', opaque: true }),
  async create({ path, options, training = true }, _, host) {
    const transform = await host.loadTransform(path)
    const refuse = (): never => {
      throw misfit(
        `${path} draws random numbers in an evaluation split.\nDraw only when context.training is true, give the ` +
          'split its own "transforms" under "splits", or set "training": true on the op.',
      )
    }
    return (value, context) => {
      const { index, epoch, field } = context
      const random = callable(training ? () => context.random : refuse)
      return transform(value, { index, epoch, field, training, options, random } satisfies TransformContext)
    }
  },
  // Only the module knows what it does without chance.
  fixed: (config) => [{ ...config, training: config.training ?? false }],
  torch({ path }, { name }) {
    throw unsupported(
      `the "module" op on "${name}", which is JavaScript (${path})`,
      'Remove it and do its work in batch_transform',
    )
  },
  place: 'last',
})
