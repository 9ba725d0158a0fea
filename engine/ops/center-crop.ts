import { call } from '../codegen/literals.js'
import { roundHalfEven } from '../tensor/half.js'
import { defineOp } from './pipeline/op.js'
import { cropOutput, cropStart, fillOf, sizePair, torchFill } from './pipeline/parameters.js'

/** A side that is too short is padded, with the odd pixel at its end. */
function centredStart(available: number, wanted: number): number {
  return wanted > available ? -Math.floor((wanted - available) / 2) : roundHalfEven((available - wanted) / 2)
}

export const centerCrop = defineOp({
  schema: ({ z, size, fill }) =>
    z.strictObject({
      op: z.literal('centerCrop'),
      size,
      fill: fill.unwrap().optional().describe('What a small image is padded with. 0 by default.'),
    }),
  takes: 'image',
  geometry: 'part',
  output: cropOutput,
  create(config, field) {
    const [height, width] = sizePair(config.size)
    const fill = fillOf(config, field)
    return (picture, context) => {
      const left = centredStart(picture.width, width)
      const top = centredStart(picture.height, height)
      return context.move(picture, { kind: 'crop', left, top, width, height, mode: 'constant', fill })
    }
  },
  torch(config, field) {
    const fill = torchFill(config, field)
    // torchvision's has no fill, and where it pads it can leave boxes a pixel away from their objects.
    const name = fill === undefined && !field.amongObjects ? 'transforms.CenterCrop' : 'geometry.CenterCrop'
    return { on: 'image', code: call(name, [], { size: config.size, fill }) }
  },
  start: cropStart,
})
