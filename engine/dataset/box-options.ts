import { z } from 'zod'

const column = z.string().min(1)

const boxSettings = z.strictObject({
  column: z
    .union([column, z.array(column).length(4)])
    .optional()
    .describe('The column of boxes, a member such as "objects.bbox", or four columns of one number each.'),
  format: z.enum(['xyxy', 'xywh', 'cxcywh', 'yxyx']).optional().describe('What the four numbers are.'),
  normalized: z.boolean().optional().describe("Whether they are shares of the image's size, and not pixels."),
  labels: column.optional().describe('The column or member with the class of each box.'),
  sampleEachRow: z.boolean().optional().describe('True keeps apart the rows that give one box each of the same image.'),
})

export type BoxSettings = z.output<typeof boxSettings>

export const boxOptions = {
  declaredSize: z
    .enum(['scale', 'ignore'])
    .optional()
    .describe(
      'For an image of another size than its annotations declare: scale them to it, or take them as its pixels.',
    ),
  boxes: z
    .union([boxSettings, z.literal(false)])
    .optional()
    .describe("Where a table holds its images' boxes, and how they are written. False leaves its columns as they are."),
}
