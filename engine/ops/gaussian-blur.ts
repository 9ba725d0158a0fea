import { call } from '../codegen/literals.js'
import { defineOp, opError } from './pipeline/op.js'
import { sizePair } from './pipeline/parameters.js'

function bell(size: number, sigma: number): Float32Array {
  const heights = Array.from({ length: size }, (_, at) => Math.exp(-(((at - (size >> 1)) / sigma) ** 2) / 2))
  const total = heights.reduce((sum, height) => sum + height)
  // Denormal weights change nothing, and are very slow to multiply by.
  return Float32Array.from(heights, (height) => (height < 1e-12 ? 0 : height / total))
}

export const gaussianBlur = defineOp({
  schema: ({ z, pixels, range }) => {
    const [side, spread] = [pixels.refine((size) => size % 2 === 1, 'must be odd'), z.number().min(1e-6).max(1e6)]
    return z.strictObject({
      op: z.literal('gaussianBlur'),
      kernelSize: z.union([side, z.tuple([side, side])]).describe('One odd side, or [width, height], in pixels.'),
      sigma: z.union([spread, range(spread)]).default([0.1, 2]),
    })
  },
  takes: 'image',
  spoilsMasks: true,
  create({ kernelSize, sigma }, _, host) {
    const [across, down] = sizePair(kernelSize)
    return (picture, { random }) => {
      const { width, height } = picture
      if (across >> 1 >= width || down >> 1 >= height)
        throw opError(
          `the image is ${height}×${width}, which is too small to mirror at its edges.\nLower "kernelSize".`,
        )
      const drawn = random.uniform(...sizePair(sigma))
      return host.blur(picture, bell(across, drawn), bell(down, drawn))
    }
  },
  // With one sigma it is no augmentation, and the model has seen no sharp image.
  fixed: (config) => (new Set([config.sigma].flat()).size === 1 ? [config] : []),
  torch: ({ kernelSize, sigma }) => ({ on: 'image', code: call('v2.GaussianBlur', [kernelSize], { sigma }) }),
  start: () => ({ kernelSize: 5 }),
})
