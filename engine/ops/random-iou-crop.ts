import { call } from '../codegen/literals.js'
import { unless } from '../codegen/python-code.js'
import type { Size } from '../media/raster.js'
import type { Generator } from '../sampling/generator.js'
import { between, partOf } from './picture/random-box.js'
import type { Window } from './picture/step.js'
import { defineOp, opError, type ObjectBox } from './pipeline/op.js'
import { withImageSize } from './pipeline/parameters.js'
import type { ConfigOf, SchemaKit } from './pipeline/schema-kit.js'

const { fround } = Math

const OVERLAPS = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]
/** torchvision never gives up, and so hangs on a picture with no objects unless some overlap is 1. */
const MOST_ROUNDS = 100

const schema = ({ z }: SchemaKit) =>
  z.strictObject({
    op: z.literal('randomIoUCrop'),
    minScale: z.number().positive().max(1).default(0.3),
    maxScale: z.number().positive().max(1).default(1),
    minAspectRatio: z.number().positive().default(0.5),
    maxAspectRatio: z.number().positive().default(2),
    samplerOptions: z
      .array(z.number().min(0))
      .min(1)
      .default(OVERLAPS)
      .describe('The overlaps with a box, of which it draws one to reach. 1 leaves the picture whole.'),
    trials: z.int().min(1).max(1000).default(40),
  })

type Config = ConfigOf<typeof schema>

function holdsCentre({ left, top, width, height }: Window, box: ObjectBox): boolean {
  const [x, y] = [fround(box.left + box.right) / 2, fround(box.top + box.bottom) / 2]
  return left < x && x < left + width && top < y && y < top + height
}

function overlap({ left, top, width, height }: Window, box: ObjectBox): number {
  const area = (across: number, down: number): number => fround(fround(across) * fround(down))
  const shared = area(
    Math.max(0, Math.min(box.right, left + width) - Math.max(box.left, left)),
    Math.max(0, Math.min(box.bottom, top + height) - Math.max(box.top, top)),
  )
  return fround(
    shared / fround(fround(area(box.right - box.left, box.bottom - box.top) + area(width, height)) - shared),
  )
}

function drawWindow(config: Config, size: Size, random: Generator): Window | undefined {
  const side = (length: number): number => partOf(length, between(random, [config.minScale, config.maxScale]))
  const [width, height] = [side(size.width), side(size.height)]
  if (!(width / height >= config.minAspectRatio && width / height <= config.maxAspectRatio)) return undefined
  const [left, top] = [partOf(size.width - width, random.float()), partOf(size.height - height, random.float())]
  return { kind: 'crop', left, top, width, height, mode: 'constant' }
}

function drawCrop(config: Config, size: Size, boxes: ObjectBox[], random: Generator): Window | undefined {
  const { samplerOptions, trials } = config
  for (let round = 0; ; round++) {
    const least = samplerOptions[random.below(samplerOptions.length)]
    if (least >= 1 || round === MOST_ROUNDS) return undefined
    for (let trial = 0; trial < trials; trial++) {
      const crop = drawWindow(config, size, random)
      if (!crop || !boxes.some((box) => holdsCentre(crop, box) && overlap(crop, box) >= fround(least))) continue
      return { ...crop, loses: boxes.filter((box) => !holdsCentre(crop, box)).map(({ row }) => row) }
    }
  }
}

export const randomIoUCrop = defineOp({
  schema,
  takes: 'image',
  geometry: 'random',
  needsBoxes: true,
  output({ minScale, maxScale, minAspectRatio, maxAspectRatio }, field) {
    if (minScale > maxScale) throw opError('"minScale" is above "maxScale".\nSwap them.')
    if (minAspectRatio > maxAspectRatio) throw opError('"minAspectRatio" is above "maxAspectRatio".\nSwap them.')
    return withImageSize(field, [null, null])
  },
  create: (config) => (picture, context) => {
    const crop = drawCrop(config, picture, context.boxes(), context.random)
    return crop ? context.move(picture, crop) : picture
  },
  fixed: () => [],
  torch: (config) => ({
    on: 'image',
    code: call('objects.RandomIoUCrop', [], {
      min_scale: unless(config.minScale, 0.3),
      max_scale: unless(config.maxScale, 1),
      min_aspect_ratio: unless(config.minAspectRatio, 0.5),
      max_aspect_ratio: unless(config.maxAspectRatio, 2),
      sampler_options: unless(config.samplerOptions, OVERLAPS),
      trials: unless(config.trials, 40),
    }),
  }),
})
