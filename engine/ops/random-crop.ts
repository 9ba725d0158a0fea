import { call } from '../codegen/literals.js'
import { unless } from '../codegen/python-code.js'
import type { Picture } from './picture/picture.js'
import { padding, type Margins } from './picture/step.js'
import { defineOp, opError, type OpContext } from './pipeline/op.js'
import { cropOutput, cropStart, fillOf, marginsOf, sizePair, torchFill } from './pipeline/parameters.js'

export const randomCrop = defineOp({
  schema: ({ z, size, margins, fill, paddingMode }) =>
    z.strictObject({
      op: z.literal('randomCrop'),
      size,
      padding: margins.default(0),
      padIfNeeded: z.boolean().default(false),
      fill,
      paddingMode,
      v2: z.boolean().optional().describe('Draws as v2.RandomCrop does. The chances are the same.'),
    }),
  takes: 'image',
  geometry: 'random',
  output: cropOutput,
  create(config, field) {
    const [height, width] = sizePair(config.size)
    const [margins, fill] = [marginsOf(config.padding), fillOf(config, field)]
    const pad = (picture: Picture, by: Margins, context: OpContext): Picture =>
      by.some(Boolean) ? context.move(picture, padding(picture, by, config.paddingMode, fill)) : picture
    return (given, context) => {
      let picture = pad(given, margins, context)
      if (config.padIfNeeded) {
        const shortfall: [number, number] = [Math.max(0, width - picture.width), Math.max(0, height - picture.height)]
        picture = pad(picture, marginsOf(shortfall), context)
      }
      if (picture.width < width || picture.height < height) {
        throw opError(
          `the image is ${picture.height}×${picture.width}, smaller than the ${height}×${width} crop.\n` +
            'Set "padIfNeeded" to true, or resize first.',
        )
      }
      // torchvision draws nothing when there is no choice. v2, which objects need, decides that for each axis.
      if (picture.width === width && picture.height === height) return picture
      const start = (spare: number): number =>
        spare === 0 && (config.v2 || field.amongObjects) ? 0 : context.random.below(spare + 1)
      const [top, left] = [start(picture.height - height), start(picture.width - width)]
      return context.move(picture, { kind: 'crop', left, top, width, height, mode: 'constant' })
    }
  },
  fixed: ({ size, fill, paddingMode }) => [
    { op: 'centerCrop', size, ...(paddingMode === 'constant' && fill !== 0 && { fill }) },
  ],
  torch(config, field) {
    const { size, padIfNeeded, paddingMode } = config
    const code = call(config.v2 || field.amongObjects ? 'v2.RandomCrop' : 'transforms.RandomCrop', [], {
      size,
      padding: unless(config.padding, 0),
      pad_if_needed: unless(padIfNeeded, false),
      fill: paddingMode === 'constant' ? torchFill(config, field) : undefined,
      padding_mode: unless(paddingMode, 'constant'),
    })
    return { on: 'image', code }
  },
  start: cropStart,
})
