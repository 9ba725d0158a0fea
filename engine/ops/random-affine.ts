import { call } from '../codegen/literals.js'
import type { Size } from '../media/raster.js'
import type { Generator } from '../sampling/generator.js'
import { roundHalfEven } from '../tensor/half.js'
import { affineStep, type Affinity } from './picture/warps.js'
import { defineOp } from './pipeline/op.js'
import { anglesOf, samplingOf, torchFill, torchInterpolation } from './pipeline/parameters.js'
import type { ConfigOf, SchemaKit } from './pipeline/schema-kit.js'

const schema = ({ z, degrees, range, nearest, fill, center }: SchemaKit) => {
  const share = z.number().min(0).max(1)
  const slant = z.number().gt(-90).lt(90)
  const bothSlants = z
    .tuple([slant, slant, slant, slant])
    .refine(([a, b, c, d]) => a <= b && c <= d, 'must have each min no larger than its max')
  return z.strictObject({
    op: z.literal('randomAffine'),
    degrees,
    translate: z.tuple([share, share]).optional().describe('The largest shifts, as shares of [width, height].'),
    scale: range(z.number().positive()).optional(),
    shear: z
      .union([slant.min(0), range(slant), bothSlants])
      .optional()
      .describe('In degrees: the most along x, its [min, max], or those and then the [min, max] along y.'),
    interpolation: nearest,
    fill,
    center,
  })
}

function draw(config: ConfigOf<typeof schema>, { width, height }: Size, random: Generator): Affinity {
  const { degrees, translate, scale, shear, center } = config
  const shift = (most: number): number => roundHalfEven(random.uniform(-most, most))
  const slants: number[] = typeof shear === 'number' ? anglesOf(shear) : (shear ?? [])
  const slant = (at: number): number => (at < slants.length ? random.uniform(slants[at], slants[at + 1]) : 0)
  return {
    angle: random.uniform(...anglesOf(degrees)),
    translate: translate && [shift(translate[0] * width), shift(translate[1] * height)],
    scale: scale && random.uniform(...scale),
    shear: [slant(0), slant(2)],
    center,
  }
}

export const randomAffine = defineOp({
  schema,
  takes: 'image',
  geometry: 'random',
  warps: true,
  create(config, field) {
    const sampling = samplingOf(config, field)
    return (picture, context) =>
      context.move(picture, affineStep(picture, draw(config, picture, context.random), sampling))
  },
  fixed: () => [],
  torch(config, field) {
    const { op, interpolation, ...keywords } = config
    const sampling = { interpolation: torchInterpolation(interpolation, 'nearest'), fill: torchFill(config, field) }
    return { on: 'image', code: call('v2.RandomAffine', [], { ...keywords, ...sampling }) }
  },
  start: () => ({ degrees: 10, translate: [0.1, 0.1] as [number, number] }),
})
