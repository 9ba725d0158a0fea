import { call } from '../codegen/literals.js'
import { unless } from '../codegen/python-code.js'
import type { Size } from '../media/raster.js'
import type { Generator } from '../sampling/generator.js'
import { cornersOf, perspective, type Matrix, type Point } from './picture/matrix.js'
import { warpStep } from './picture/warps.js'
import { defineOp } from './pipeline/op.js'
import { samplingOf, torchFill, torchInterpolation } from './pipeline/parameters.js'

/** Where the corners go, clockwise from the top left. */
function drawCorners({ width, height }: Size, distortion: number, random: Generator): Point[] {
  const near = (side: number, isFar: number): number => {
    const reach = Math.trunc(distortion * (side >> 1)) + 1
    return isFar * (side - reach) + random.below(reach)
  }
  return cornersOf(0, 0, 1, 1).map(([right, bottom]) => [near(width, right), near(height, bottom)])
}

export const randomPerspective = defineOp({
  schema: ({ z, probability, interpolation, fill }) =>
    z.strictObject({
      op: z.literal('randomPerspective'),
      distortionScale: z.number().min(0).max(1).default(0.5),
      p: probability,
      interpolation,
      fill,
    }),
  takes: 'image',
  geometry: 'random',
  warps: true,
  create(config, field) {
    const sampling = samplingOf(config, field)
    return (picture, context) => {
      if (context.random.float() >= Math.fround(config.p)) return picture
      const corners = drawCorners(picture, config.distortionScale, context.random)
      const toSource = perspective(corners, cornersOf(0, 0, picture.width - 1, picture.height - 1))
      if (!toSource) return picture
      return context.move(picture, warpStep(picture, toSource.map(Math.fround) as Matrix, sampling))
    }
  },
  fixed: () => [],
  torch: (config, field) => ({
    on: 'image',
    code: call('v2.RandomPerspective', [], {
      distortion_scale: unless(config.distortionScale, 0.5),
      p: unless(config.p, 0.5),
      interpolation: torchInterpolation(config.interpolation),
      fill: torchFill(config, field),
    }),
  }),
})
