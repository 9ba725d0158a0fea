import { call } from '../codegen/literals.js'
import type { Box } from '../media/raster.js'
import { normals } from '../sampling/distributions.js'
import { isDType, isFloat } from '../tensor/dtype.js'
import { Tensor } from '../tensor/tensor.js'
import { checkFill, fillBox } from './picture/fill-box.js'
import { BOX_TRIES, drawSides } from './picture/random-box.js'
import { defineOp, opError } from './pipeline/op.js'

function checkHoldsNoise(dtype: unknown): void {
  if (isDType(dtype) && isFloat(dtype)) return
  throw opError(`"random" is noise around 0, which ${String(dtype)} cannot hold.\nPut it after "normalize".`)
}

function pasteNoise(image: Tensor, { left, top, width, height }: Box, noise: Float32Array): void {
  checkHoldsNoise(image.dtype)
  const floats = Tensor.wrap(noise)
  const { bytes } = image.dtype === 'float32' ? floats : floats.cast(image.dtype)
  const [[rows, columns], item] = [image.shape.slice(-2), bytes.length / noise.length]
  for (let line = 0; line * width < noise.length; line++) {
    const row = Math.floor(line / height) * rows + top + (line % height)
    image.bytes.set(bytes.subarray(line * width * item, (line + 1) * width * item), (row * columns + left) * item)
  }
}

export const randomErasing = defineOp({
  schema: ({ z, probability, range }) =>
    z.strictObject({
      op: z.literal('randomErasing'),
      p: probability,
      scale: range(z.number().min(0).max(1)).default([0.02, 0.33]),
      ratio: range(z.number().positive()).default([0.3, 3.3]),
      value: z
        .union([z.number(), z.array(z.number()).min(1), z.literal('random')])
        .default(0)
        .describe('One value, one for each channel, or "random" for normal noise.'),
    }),
  takes: 'image',
  spoilsMasks: true,
  check(field, { value }) {
    if (value === 'random' && !field.opaque) checkHoldsNoise(field.dtype)
  },
  create({ p, scale, ratio, value: fill }) {
    const values = fill === 'random' ? [0] : [fill].flat()
    return (picture, { random }) => {
      if (values.length !== 1 && values.length !== picture.channels) {
        throw opError(
          `"value" has ${values.length} entries for ${picture.channels} channels.\nGive one, or one a channel.`,
        )
      }
      if (!(random.float() < Math.fround(p))) return picture
      for (let attempt = 0; attempt < BOX_TRIES; attempt++) {
        const [height, width] = drawSides(random, picture.width * picture.height, scale, ratio)
        if (height >= picture.height || width >= picture.width) continue
        const noise = fill === 'random' && normals(random, picture.channels * height * width)
        const top = random.below(picture.height - height + 1)
        const left = random.below(picture.width - width + 1)
        const image = picture.toTensor()
        if (noise) pasteNoise(image, { left, top, width, height }, noise)
        else fillBox(image, { left, top, width, height }, values)
        return image
      }
      return picture
    }
  },
  fixed: () => [],
  torch({ op, ...keywords }, { dtype }) {
    if (isDType(dtype) && keywords.value !== 'random') checkFill(dtype, [keywords.value].flat())
    return { on: 'planes', code: call('transforms.RandomErasing', [], keywords) }
  },
  place: 'finishing',
})
