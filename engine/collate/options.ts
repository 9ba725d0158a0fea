import { z } from 'zod'

export const collateSchema = z
  .strictObject({
    device: z.enum(['cpu', 'webgpu']).default('cpu'),
    kind: z.enum(['stack', 'pad', 'module']).default('stack'),
    padValue: z
      .union([z.number(), z.record(z.string(), z.number())])
      .default(0)
      .describe('One value, or those by field, such as { "mask": 255 }.'),
    padAxis: z.int().optional().describe('For "pad": the axis that varies, where the field\'s shape does not say.'),
    path: z.string().min(1).optional().describe('For "module": an ES module that maps an array of samples to a batch.'),
  })
  .refine(({ kind, path }) => (kind === 'module') === (path !== undefined), {
    path: ['path'],
    error: 'is needed when collate.kind is "module", and only then',
  })

export type CollateConfig = z.output<typeof collateSchema>
