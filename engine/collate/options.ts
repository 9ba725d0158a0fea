import { z } from 'zod'

export const collateSchema = z
  .strictObject({
    device: z.enum(['cpu', 'webgpu']).default('cpu'),
    kind: z.enum(['stack', 'pad', 'pack', 'module']).default('stack'),
    padValue: z
      .union([z.number(), z.record(z.string(), z.number())])
      .default(0)
      .describe('One value, or those by field, such as { "mask": 255 }.'),
    padAxis: z.int().optional().describe('For "pad": the axis that varies, where the field\'s shape does not say.'),
    padSide: z.enum(['right', 'left']).optional().describe('Where sequences are padded. By default, on the right.'),
    length: z
      .int()
      .min(1)
      .max(2 ** 24)
      .optional()
      .describe('For "pack": the tokens in a row.'),
    path: z.string().min(1).optional().describe('For "module": an ES module that maps an array of samples to a batch.'),
  })
  .refine(({ kind, path }) => (kind === 'module') === (path !== undefined), {
    path: ['path'],
    error: 'is needed when collate.kind is "module", and only then',
  })
  .refine(({ kind, length }) => (kind === 'pack') === (length !== undefined), {
    path: ['length'],
    error: 'is needed when collate.kind is "pack", and only then',
  })
  .refine(({ kind, padSide }) => kind !== 'pack' || padSide !== 'left', {
    path: ['padSide'],
    error: 'cannot be "left" when collate.kind is "pack": rows are filled from their start',
  })

export type CollateConfig = z.output<typeof collateSchema>
