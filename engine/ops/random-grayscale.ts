import { call } from '../codegen/literals.js'
import { bound } from '../codegen/python-code.js'
import { checkField } from './picture/check-levels.js'
import { defineOp } from './pipeline/op.js'

export const randomGrayscale = defineOp({
  schema: ({ z, probability }) => z.strictObject({ op: z.literal('randomGrayscale'), p: probability.default(0.1) }),
  takes: 'image',
  spoilsMasks: true,
  check: (field) => checkField(field),
  create:
    ({ p }, _, host) =>
    (picture, { random }) =>
      random.float() < Math.fround(p) ? host.recolour(picture, [{ kind: 'grey' }]) : picture,
  fixed: () => [],
  torch: ({ p }, { dtype, shape }) => ({
    on: 'image',
    code:
      dtype === 'uint16'
        ? call('v2.RandomApply', [[bound('images.grayscale_16_bits', { channels: shape.at(-3) ?? 1 })]], { p })
        : call('v2.RandomGrayscale', [], { p }),
  }),
})
