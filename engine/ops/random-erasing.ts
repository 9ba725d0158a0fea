import { call } from '../codegen/literals.js'
import { isDType } from '../tensor/dtype.js'
import { checkFill, fillBox } from './picture/fill-box.js'
import { BOX_TRIES, drawSides } from './picture/random-box.js'
import { defineOp, opError } from './pipeline/op.js'

export const randomErasing = defineOp({
  schema: ({ z, probability, range }) =>
    z.strictObject({
      op: z.literal('randomErasing'),
      p: probability,
      scale: range(z.number().min(0).max(1)).default([0.02, 0.33]),
      ratio: range(z.number().positive()).default([0.3, 3.3]),
      value: z.union([z.number(), z.array(z.number()).min(1)]).default(0),
    }),
  takes: 'image',
  spoilsMasks: true,
  create({ p, scale, ratio, value: fill }) {
    const values = [fill].flat()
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
        const top = random.below(picture.height - height + 1)
        const left = random.below(picture.width - width + 1)
        const image = picture.toTensor()
        fillBox(image, { left, top, width, height }, values)
        return image
      }
      return picture
    }
  },
  fixed: () => [],
  torch({ op, ...keywords }, { dtype }) {
    if (isDType(dtype)) checkFill(dtype, [keywords.value].flat())
    return { on: 'planes', code: call('transforms.RandomErasing', [], keywords) }
  },
  place: 'finishing',
})
