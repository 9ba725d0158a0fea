import { call } from '../codegen/literals.js'
import { bound } from '../codegen/python-code.js'
import type { Adjustment } from './picture/adjustment.js'
import { checkField } from './picture/check-levels.js'
import { defineOp } from './pipeline/op.js'

const KINDS = ['brightness', 'contrast', 'saturation', 'hue'] as const

export const randomPhotometricDistort = defineOp({
  schema: ({ z, range, probability }) => {
    const factors = range(z.number().min(0))
    return z.strictObject({
      op: z.literal('randomPhotometricDistort'),
      brightness: factors.default([0.875, 1.125]),
      contrast: factors.default([0.5, 1.5]),
      saturation: factors.default([0.5, 1.5]),
      hue: range(z.number().min(-0.5).max(0.5)).default([-0.05, 0.05]),
      p: probability.describe('The chance of each of those four, and of shuffling the channels.'),
    })
  },
  takes: 'image',
  spoilsMasks: true,
  check: (field) => checkField(field),
  create:
    (config, _, host) =>
    (picture, { random }) => {
      const applies = (): boolean => random.float() < Math.fround(config.p)
      const [brightness, contrast, saturation, hue] = KINDS.map((kind): Adjustment[] =>
        applies() ? [{ kind, factor: random.uniform(...config[kind]) }] : [],
      )
      const adjustments = (
        random.float() < 0.5 ? [brightness, contrast, saturation, hue] : [brightness, saturation, hue, contrast]
      ).flat()
      if (applies()) adjustments.push({ kind: 'permute', order: random.permutation(picture.channels) })
      return adjustments.length > 0 ? host.recolour(picture, adjustments) : picture
    },
  fixed: () => [],
  torch({ op, ...keywords }, { dtype }) {
    const code = call('v2.RandomPhotometricDistort', [], keywords)
    return { on: 'image', code: dtype === 'uint16' ? bound('images.on_16_bits', { op: code }) : code }
  },
})
