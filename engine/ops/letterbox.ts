import { call } from '../codegen/literals.js'
import { roundHalfEven } from '../tensor/half.js'
import { defineOp } from './pipeline/op.js'
import { cropOutput, fillOf, sizePair, torchFill, torchInterpolation } from './pipeline/parameters.js'

export const letterbox = defineOp({
  schema: ({ z, size, interpolation, fill }) =>
    z.strictObject({ op: z.literal('letterbox'), size, interpolation, fill }),
  takes: 'image',
  geometry: 'part',
  output: cropOutput,
  create(config, field) {
    const [height, width] = sizePair(config.size)
    const fill = fillOf(config, field)
    return (picture, context) => {
      const scale = Math.min(height / picture.height, width / picture.width)
      const [across, down] = [picture.width, picture.height].map((side) => Math.max(1, roundHalfEven(side * scale)))
      const fitted = context.move(picture, {
        kind: 'resize',
        width: across,
        height: down,
        filter: config.interpolation,
      })
      const [left, top] = [-((width - across) >> 1), -((height - down) >> 1)]
      return context.move(fitted, { kind: 'crop', left, top, width, height, mode: 'constant', fill })
    }
  },
  torch: (config, field) => ({
    on: 'image',
    code: call('geometry.Letterbox', [], {
      size: sizePair(config.size),
      interpolation: torchInterpolation(config.interpolation),
      fill: torchFill(config, field),
    }),
  }),
  start: (field) => ({ size: field?.shape.at(-1) ?? 640 }),
})
