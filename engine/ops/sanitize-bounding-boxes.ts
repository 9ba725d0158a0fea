import { bound, unless } from '../codegen/python-code.js'
import { defineOp } from './pipeline/op.js'

const { fround } = Math

export const sanitizeBoundingBoxes = defineOp({
  schema: ({ z }) =>
    z.strictObject({
      op: z.literal('sanitizeBoundingBoxes'),
      minSize: z.number().min(1).default(1).describe('The shortest side of a box that is kept, in pixels.'),
      minArea: z.number().min(1).default(1).describe('The least area of a box that is kept, in pixels.'),
    }),
  takes: 'image',
  needsBoxes: true,
  create:
    ({ minSize, minArea }) =>
    (picture, context) => {
      for (const { row, left, top, right, bottom } of context.boxes()) {
        const [width, height] = [fround(right - left), fround(bottom - top)]
        const isLarge = Math.min(width, height) >= fround(minSize) && fround(width * height) >= fround(minArea)
        const isInside = left >= 0 && top >= 0 && right <= picture.width && bottom <= picture.height
        if (!(isLarge && isInside)) context.drop(row)
      }
      return picture
    },
  torch: ({ minSize, minArea }, { name }) => ({
    on: 'any',
    code: bound('objects.sanitize', { of: name, min_size: unless(minSize, 1), min_area: unless(minArea, 1) }),
  }),
})
