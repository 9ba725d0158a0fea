import { call } from '../codegen/literals.js'
import { unless } from '../codegen/python-code.js'
import { between, partOf } from './picture/random-box.js'
import { defineOp } from './pipeline/op.js'
import { fillOf, torchFill, withImageSize } from './pipeline/parameters.js'

const SIDE_RANGE: [number, number] = [1, 4]

export const randomZoomOut = defineOp({
  schema: ({ z, fill, range, probability }) =>
    z.strictObject({
      op: z.literal('randomZoomOut'),
      fill,
      sideRange: range(z.number().min(1).max(100)).default(SIDE_RANGE),
      p: probability,
    }),
  takes: 'image',
  geometry: 'random',
  output: (_, field) => withImageSize(field, [null, null]),
  create(config, field) {
    const fill = fillOf(config, field)
    return (picture, context) => {
      const { random } = context
      if (random.float() >= Math.fround(config.p)) return picture
      const scale = between(random, config.sideRange)
      const [width, height] = [partOf(picture.width, scale), partOf(picture.height, scale)]
      const left = -partOf(width - picture.width, random.float())
      const top = -partOf(height - picture.height, random.float())
      return context.move(picture, { kind: 'crop', left, top, width, height, mode: 'constant', fill })
    }
  },
  fixed: () => [],
  torch: (config, field) => ({
    on: 'image',
    code: call('v2.RandomZoomOut', [], {
      fill: torchFill(config, field),
      side_range: unless(config.sideRange, SIDE_RANGE),
      p: unless(config.p, 0.5),
    }),
  }),
})
