import { z } from 'zod'
import type { Code } from '../codegen/literals.js'
import type { ExportedSplit, Measure, Sampler } from './sampler.js'
import { blockShuffle } from './samplers/block-shuffle.js'
import { bucketed } from './samplers/bucketed.js'
import { classBalanced } from './samplers/class-balanced.js'
import { sequential } from './samplers/sequential.js'
import { shuffle } from './samplers/shuffle.js'
import { weighted } from './samplers/weighted.js'

const SAMPLERS = { sequential, shuffle, blockShuffle, weighted, classBalanced, bucketed }

type Kind = keyof typeof SAMPLERS
type Schemas<Shard extends z.ZodType> = {
  [Each in Kind]: (typeof SAMPLERS)[Each] extends Sampler<z.ZodObject<infer Shape, z.core.$strict>>
    ? z.ZodObject<Shape & { shard: Shard }, z.core.$strict>
    : never
}

const shard = z.enum(['pad', 'drop', 'exact'])
const SHARD_HELP = '"pad" and "drop" give every rank as many samples; "exact" gives every sample once.'

function schemasWith<Shard extends z.ZodType>(shard: Shard): Schemas<Shard> {
  const entries = Object.entries<Sampler>(SAMPLERS).map(([kind, { schema }]) => [kind, schema.extend({ shard })])
  return Object.fromEntries(entries) as Schemas<Shard>
}

function anyOf<Shard extends z.ZodType>(schemas: Schemas<Shard>) {
  return z.discriminatedUnion('kind', Object.values(schemas) as [Schemas<Shard>[Kind], ...Schemas<Shard>[Kind][]])
}

export const samplerSchemas = schemasWith(shard.default('pad').describe(SHARD_HELP))
export const samplerSchema = anyOf(samplerSchemas)
/** In a split's override, the default of `shard` depends on whether that split is for evaluation. */
export const samplerOverrideSchema = anyOf(schemasWith(shard.optional().describe(SHARD_HELP)))

export type SamplerConfig = z.output<typeof samplerSchema>
export type SamplerConfigInput = z.input<typeof samplerSchema>
export type ShardMode = z.output<typeof shard>

export function samplerOf({ kind }: SamplerConfig): Sampler {
  return SAMPLERS[kind]
}

export function measureOf(sampler: SamplerConfig): Measure | undefined {
  return samplerOf(sampler).measure?.(sampler)
}

export function pythonOrder(sampler: SamplerConfig, split: ExportedSplit): Code {
  return samplerOf(sampler).python(sampler, split)
}
