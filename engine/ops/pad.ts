import { call } from '../codegen/literals.js'
import { unless } from '../codegen/python-code.js'
import { padding } from './picture/step.js'
import { defineOp } from './pipeline/op.js'
import { fillOf, marginsOf, torchFill, withImageSize } from './pipeline/parameters.js'

export const pad = defineOp({
  schema: ({ z, margins, fill, paddingMode }) =>
    z.strictObject({ op: z.literal('pad'), padding: margins, fill, paddingMode }),
  takes: 'image',
  geometry: 'part',
  output(config, field) {
    const [left, top, right, bottom] = marginsOf(config.padding)
    const [height, width] = field.shape.slice(-2)
    return withImageSize(field, [height ? top + height + bottom : null, width ? left + width + right : null])
  },
  create(config, field) {
    const [margins, fill] = [marginsOf(config.padding), fillOf(config, field)]
    return (picture, context) => context.move(picture, padding(picture, margins, config.paddingMode, fill))
  },
  torch: (config, field) => ({
    on: 'image',
    code: call('v2.Pad', [], {
      padding: config.padding,
      fill: torchFill(config, field),
      padding_mode: unless(config.paddingMode, 'constant'),
    }),
  }),
  start: () => ({ padding: 4 }),
})
