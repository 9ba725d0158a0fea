import { call } from '../codegen/literals.js'
import { unless } from '../codegen/python-code.js'
import type { Generator } from '../sampling/generator.js'
import { roundHalfEven } from '../tensor/half.js'
import type { Picture } from './picture/picture.js'
import type { Step } from './picture/step.js'
import { BOX_TRIES, drawSides } from './picture/random-box.js'
import { defineOp } from './pipeline/op.js'
import { cropOutput, cropStart, sizePair, torchInterpolation } from './pipeline/parameters.js'
import { LONGEST_SIDE } from './picture/geometry.js'
import type { ConfigOf, SchemaKit } from './pipeline/schema-kit.js'

const SCALE: [number, number] = [0.08, 1]
const RATIO: [number, number] = [3 / 4, 4 / 3]
/** torchvision's recipe evaluates on 224 pixels out of 256. */
const EVALUATED_SHARE = 0.875

const schema = ({ z, size, interpolation, range }: SchemaKit) =>
  z.strictObject({
    op: z.literal('randomResizedCrop'),
    size,
    scale: range(z.number().positive()).default(SCALE),
    ratio: range(z.number().positive()).default(RATIO),
    interpolation,
  })

function drawCrop({ scale, ratio }: ConfigOf<typeof schema>, image: Picture, random: Generator): Step {
  for (let attempt = 0; attempt < BOX_TRIES; attempt++) {
    const [width, height] = drawSides(random, image.width * image.height, scale, ratio)
    if (width < 1 || width > image.width || height < 1 || height > image.height) continue
    const top = random.below(image.height - height + 1)
    const left = random.below(image.width - width + 1)
    return { kind: 'crop', left, top, width, height, mode: 'constant' }
  }
  let { width, height } = image
  if (width / height < ratio[0]) height = Math.max(1, roundHalfEven(width / ratio[0]))
  else if (width / height > ratio[1]) width = Math.max(1, roundHalfEven(height * ratio[1]))
  return {
    kind: 'crop',
    left: (image.width - width) >> 1,
    top: (image.height - height) >> 1,
    width,
    height,
    mode: 'constant',
  }
}

export const randomResizedCrop = defineOp({
  schema,
  takes: 'image',
  geometry: 'random',
  output: cropOutput,
  create(config) {
    const [height, width] = sizePair(config.size)
    return (picture, context) => {
      const cropped = context.move(picture, drawCrop(config, picture, context.random))
      return context.move(cropped, { kind: 'resize', width, height, filter: config.interpolation })
    }
  },
  fixed({ size, interpolation }) {
    const [height, width] = sizePair(size).map((side) => Math.min(LONGEST_SIDE, Math.round(side / EVALUATED_SHARE)))
    // Training stretches its crops to an oblong size, so evaluation stretches too.
    return [
      { op: 'resize', size: height === width ? height : [height, width], interpolation },
      { op: 'centerCrop', size },
    ]
  },
  torch: ({ size, scale, ratio, interpolation }) => ({
    on: 'image',
    code: call('v2.RandomResizedCrop', [], {
      size,
      scale: unless(scale, SCALE),
      ratio: unless(ratio, RATIO),
      interpolation: torchInterpolation(interpolation),
    }),
  }),
  start: cropStart,
})
