import { call } from '../codegen/literals.js'
import { unless } from '../codegen/python-code.js'
import { rotationStep } from './picture/warps.js'
import { defineOp, opError } from './pipeline/op.js'
import { anglesOf, samplingOf, torchFill, torchInterpolation, withImageSize } from './pipeline/parameters.js'

export const randomRotation = defineOp({
  schema: ({ z, degrees, nearest, center, fill }) =>
    z.strictObject({
      op: z.literal('randomRotation'),
      degrees,
      interpolation: nearest,
      expand: z.boolean().default(false).describe('Whether the picture grows to keep its corners.'),
      center,
      fill,
    }),
  takes: 'image',
  geometry: 'random',
  warps: true,
  output({ expand, center }, field) {
    if (expand && center) throw opError('"expand" keeps the corners only of a turn about the middle.\nRemove "center".')
    return expand ? withImageSize(field, [null, null]) : field
  },
  create(config, field) {
    const { degrees, expand, center } = config
    const sampling = samplingOf(config, field)
    return (picture, context) => {
      const angle = context.random.uniform(...anglesOf(degrees))
      return context.move(picture, rotationStep(picture, { angle, expand, center }, sampling))
    }
  },
  fixed: () => [],
  torch: (config, field) => ({
    on: 'image',
    code: call('v2.RandomRotation', [], {
      degrees: config.degrees,
      interpolation: torchInterpolation(config.interpolation, 'nearest'),
      expand: unless(config.expand, false),
      center: config.center,
      fill: torchFill(config, field),
    }),
  }),
  start: () => ({ degrees: 15 }),
})
