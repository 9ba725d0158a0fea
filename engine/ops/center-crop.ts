import { call } from '../codegen/literals.js'
import { roundHalfEven } from '../tensor/half.js'
import { defineOp } from './pipeline/op.js'
import { cropOutput, cropStart, sizePair } from './pipeline/parameters.js'

/** A side that is too short is padded, with the odd pixel at its end. */
function centredStart(available: number, wanted: number): number {
  return wanted > available ? -Math.floor((wanted - available) / 2) : roundHalfEven((available - wanted) / 2)
}

export const centerCrop = defineOp({
  schema: ({ z, size }) => z.strictObject({ op: z.literal('centerCrop'), size }),
  takes: 'image',
  geometry: 'part',
  output: cropOutput,
  create(config) {
    const [height, width] = sizePair(config.size)
    return (picture, context) => {
      const left = centredStart(picture.width, width)
      const top = centredStart(picture.height, height)
      return context.move(picture, { kind: 'crop', left, top, width, height, mode: 'constant' })
    }
  },
  torch: (config) => ({ on: 'image', code: call('transforms.CenterCrop', [], { size: config.size }) }),
  start: cropStart,
})
