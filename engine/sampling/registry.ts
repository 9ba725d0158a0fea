import { z } from 'zod'

const shard = z
  .enum(['pad', 'drop', 'exact'])
  .default('pad')
  .describe('"pad" and "drop" give every rank the same steps; "exact" gives every sample once.')
const numSamples = z
  .int()
  .min(1)
  .optional()
  .describe('Draws in an epoch, over all ranks. Defaults to the kept samples.')

export const samplerSchemas = {
  sequential: z.strictObject({ kind: z.literal('sequential'), shard }),
  shuffle: z.strictObject({ kind: z.literal('shuffle'), shard }),
  blockShuffle: z.strictObject({
    kind: z.literal('blockShuffle'),
    blockSize: z.int().min(1).optional().describe("Samples in a block. Defaults to the format's own blocks."),
    window: z.int().min(1).default(4).describe('How many blocks are mixed together.'),
    shard,
  }),
  weighted: z.strictObject({
    kind: z.literal('weighted'),
    weights: z
      .union([z.string(), z.array(z.number().min(0))])
      .describe('A numeric field, or one weight for each sample of the split.'),
    replacement: z.boolean().default(true),
    numSamples,
    shard,
  }),
  classBalanced: z.strictObject({
    kind: z.literal('classBalanced'),
    field: z.string().default('label'),
    numSamples,
    shard,
  }),
  bucketed: z.strictObject({
    kind: z.literal('bucketed'),
    field: z.string().describe('The field whose length groups the samples.'),
    poolBatches: z.int().min(1).default(50).describe('How many batches are sorted by length together.'),
    shard,
  }),
}

type SamplerSchema = (typeof samplerSchemas)[keyof typeof samplerSchemas]

export const samplerSchema = z.discriminatedUnion(
  'kind',
  Object.values(samplerSchemas) as [SamplerSchema, ...SamplerSchema[]],
)

export const samplerOverrideSchema = z.discriminatedUnion(
  'kind',
  samplerSchema.options.map((schema) => (schema as z.ZodObject).extend({ shard: shard.unwrap().optional() })) as never,
) as unknown as z.ZodType<Unsharded<SamplerConfig>, SamplerConfigInput>

type Unsharded<Sampler> = Sampler extends unknown ? Omit<Sampler, 'shard'> & { shard?: ShardMode } : never

export type SamplerConfig = z.output<typeof samplerSchema>
export type SamplerConfigInput = z.input<typeof samplerSchema>
export type ShardMode = SamplerConfig['shard']
