import { call } from '../codegen/literals.js'
import { unless } from '../codegen/python-code.js'
import { between, partOf } from './picture/random-box.js'
import { defineOp } from './pipeline/op.js'
import { sizePair, torchInterpolation, withImageSize } from './pipeline/parameters.js'

const SCALE_RANGE: [number, number] = [0.1, 2]

export const scaleJitter = defineOp({
  schema: ({ z, size, interpolation, range }) =>
    z.strictObject({
      op: z.literal('scaleJitter'),
      targetSize: size.describe('One side, or [width, height] as torchvision reads it, in pixels.'),
      scaleRange: range(z.number().positive().max(100)).default(SCALE_RANGE),
      interpolation,
    }),
  takes: 'image',
  geometry: 'random',
  output: (_, field) => withImageSize(field, [null, null]),
  create({ targetSize, scaleRange, interpolation: filter }) {
    const [across, down] = sizePair(targetSize)
    return (picture, context) => {
      const fitting = Math.fround(Math.min(down / picture.height, across / picture.width))
      const scale = Math.fround(fitting * between(context.random, scaleRange))
      const [width, height] = [picture.width, picture.height].map((side) => Math.max(1, partOf(side, scale)))
      return context.move(picture, { kind: 'resize', width, height, filter })
    }
  },
  // No other op fits a picture into a size without padding it, and a later crop has the fill for that.
  fixed: (config) => [{ ...config, scaleRange: [1, 1] }],
  torch: ({ targetSize, scaleRange, interpolation }) => ({
    on: 'image',
    code: call('v2.ScaleJitter', [], {
      target_size: sizePair(targetSize),
      scale_range: unless(scaleRange, SCALE_RANGE),
      interpolation: torchInterpolation(interpolation),
    }),
  }),
  start: (field) => ({ targetSize: field?.shape.at(-1) ?? 640 }),
})
