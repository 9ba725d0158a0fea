import { call } from '../codegen/literals.js'
import { defineOp } from './pipeline/op.js'

/** Boxes stay XYXY until their image's ops are done, so the work is in objects/, which reads `format` from the plan. */
export const convertBoundingBoxFormat = defineOp({
  schema: ({ z }) =>
    z.strictObject({
      op: z.literal('convertBoundingBoxFormat'),
      format: z.enum(['XYXY', 'XYWH', 'CXCYWH', 'xyxy', 'xywh', 'cxcywh']),
    }),
  takes: 'image',
  needsBoxes: true,
  create: () => (picture) => picture,
  torch: () => ({ on: 'any', code: call('torch.nn.Identity') }),
  start: () => ({ format: 'CXCYWH' as const }),
})
