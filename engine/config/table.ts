import { z } from 'zod'

/** The `dataset` keys that concern tables. */
export const tableOptions = {
  types: z.record(z.string(), z.string()).optional().describe('Column types that replace the inferred ones.'),
  features: z
    .record(z.string(), z.array(z.string()).min(1))
    .optional()
    .describe('New float32 fields, each gathered from numeric columns.'),
  fill: z
    .record(z.string(), z.union([z.number(), z.string(), z.boolean()]))
    .optional()
    .describe('The value that stands in for a missing one, by column.'),
}
