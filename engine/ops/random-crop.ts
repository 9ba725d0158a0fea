import { call } from '../codegen/literals.js'
import { unless } from '../codegen/python-code.js'
import { isDType } from '../tensor/dtype.js'
import { checkFill } from './picture/fill-box.js'
import type { Picture } from './picture/picture.js'
import { defineOp, opError, type OpContext } from './pipeline/op.js'
import { cropOutput, cropStart, sizePair } from './pipeline/parameters.js'
import { LONGEST_SIDE } from './picture/geometry.js'
import type { ConfigOf, SchemaKit } from './pipeline/schema-kit.js'

const schema = ({ z, size }: SchemaKit) => {
  const margin = z.int().min(0).max(LONGEST_SIDE)
  return z.strictObject({
    op: z.literal('randomCrop'),
    size,
    padding: z
      .union([margin, z.tuple([margin, margin]), z.tuple([margin, margin, margin, margin])])
      .default(0)
      .describe('All sides, [left and right, top and bottom], or [left, top, right, bottom].'),
    padIfNeeded: z.boolean().default(false),
    fill: z.number().default(0),
    paddingMode: z.enum(['constant', 'edge', 'reflect', 'symmetric']).default('constant'),
  })
}

type Config = ConfigOf<typeof schema>
type Margins = [left: number, top: number, right: number, bottom: number]

function marginsOf(padding: Config['padding']): Margins {
  if (typeof padding === 'number') return [padding, padding, padding, padding]
  return padding.length === 2 ? [...padding, ...padding] : padding
}

function pad(picture: Picture, margins: Margins, { paddingMode: mode, fill }: Config, context: OpContext): Picture {
  if (margins.every((margin) => margin === 0)) return picture
  const [left, top, right, bottom] = margins
  const width = left + picture.width + right
  const height = top + picture.height + bottom
  return context.move(picture, { kind: 'crop', left: -left, top: -top, width, height, mode, fill })
}

export const randomCrop = defineOp({
  schema,
  takes: 'image',
  geometry: 'random',
  output: cropOutput,
  create(config) {
    const [height, width] = sizePair(config.size)
    const margins = marginsOf(config.padding)
    return (given, context) => {
      let picture = pad(given, margins, config, context)
      if (config.padIfNeeded) {
        const shortfall: [number, number] = [Math.max(0, width - picture.width), Math.max(0, height - picture.height)]
        picture = pad(picture, marginsOf(shortfall), config, context)
      }
      if (picture.width < width || picture.height < height) {
        throw opError(
          `the image is ${picture.height}×${picture.width}, smaller than the ${height}×${width} crop.\n` +
            'Set "padIfNeeded" to true, or resize first.',
        )
      }
      // torchvision draws nothing when there is no choice.
      if (picture.width === width && picture.height === height) return picture
      const top = context.random.below(picture.height - height + 1)
      const left = context.random.below(picture.width - width + 1)
      return context.move(picture, { kind: 'crop', left, top, width, height, mode: 'constant' })
    }
  },
  fixed: ({ size }) => [{ op: 'centerCrop', size }],
  torch({ size, padding, padIfNeeded, fill, paddingMode }, { dtype }) {
    if (paddingMode === 'constant' && isDType(dtype)) checkFill(dtype, [fill])
    const code = call('transforms.RandomCrop', [], {
      size,
      padding: unless(padding, 0),
      pad_if_needed: unless(padIfNeeded, false),
      fill: unless(fill, 0),
      padding_mode: unless(paddingMode, 'constant'),
    })
    return { on: 'image', code }
  },
  start: cropStart,
})
