import { z } from 'zod'
import { collateSchema } from '../collate/options.js'
import { datasetSchema, decodeSchema } from '../dataset/options.js'
import { namedRecord } from '../dataset/table-options.js'
import { batchOpSchema } from '../ops/batch/schema.js'
import { opSchema } from '../ops/schemas.js'
import { samplerOverrideSchema, samplerSchema } from '../sampling/registry.js'

export const CONFIG_VERSION = 1

/** The keys that a split may replace, without their defaults. */
const replaceable = {
  seed: z.int().min(0),
  decode: decodeSchema,
  transforms: namedRecord(z.array(opSchema)).describe('The ops for each field, in order.'),
  batchTransforms: z.array(batchOpSchema).describe('The ops on whole batches, in order.'),
  follow: namedRecord(z.string().nullable()).describe(
    'The image whose crops and flips each field shares, or null for none. Masks follow by themselves.',
  ),
  sampler: samplerSchema,
  collate: collateSchema,
  batchSize: z
    .int()
    .min(1)
    .max(2 ** 24),
  dropLast: z.boolean(),
  workers: z
    .int()
    .min(0)
    .max(256)
    .describe("0 runs in the calling thread. Defaults to this rank's share of the cores."),
  prefetch: z.int().min(1).max(1024).describe('The total of batches being built or waiting.'),
  requests: z
    .int()
    .min(1)
    .max(1024)
    .describe('How many requests to a bucket or server may be in flight. Defaults to 64.'),
  cache: z
    .enum(['none', 'encoded', 'decoded', 'shared'])
    .describe('"shared" keeps decoded samples in files, for all ranks and later runs. The others are in memory.'),
  cacheBytes: z
    .int()
    .min(0)
    .describe(
      "The cache's budget. Defaults to a quarter of the machine's memory, or for a shared cache to its cap on the disk.",
    ),
  onError: z.enum(['fail', 'skip']),
  maxSkipped: z.int().min(0).describe('How many samples an epoch may skip before it fails.'),
  timeoutMs: z.int().min(1).describe('How long a worker may take over one sample before it is replaced.'),
  pytorch: z
    .strictObject({
      numWorkers: z.int().min(0).max(256),
      prefetchFactor: z.int().min(1).max(1024),
      measured: z
        .strictObject({ stepMs: z.number().min(0), pipeline: z.string() })
        .optional()
        .describe('The step time, and a digest of the pipeline, that they were measured for.'),
    })
    .describe('What "tune --engine pytorch" measured. Only the plain PyTorch export reads it.'),
}

/** Everything that configures a loader, apart from its dataset. */
export const settingsSchema = z.strictObject({
  seed: replaceable.seed.default(0),
  decode: replaceable.decode.prefault({}),
  transforms: replaceable.transforms.default({}),
  batchTransforms: replaceable.batchTransforms.optional(),
  follow: replaceable.follow.default({}),
  sampler: replaceable.sampler.prefault({ kind: 'sequential' }),
  collate: replaceable.collate.prefault({}),
  batchSize: replaceable.batchSize.default(32),
  dropLast: replaceable.dropLast.default(false),
  workers: replaceable.workers.optional(),
  prefetch: replaceable.prefetch.default(4),
  requests: replaceable.requests.optional(),
  cache: replaceable.cache.default('none'),
  cacheBytes: replaceable.cacheBytes.optional(),
  onError: replaceable.onError.default('fail'),
  maxSkipped: replaceable.maxSkipped.default(100),
  timeoutMs: replaceable.timeoutMs.default(120_000),
  pytorch: replaceable.pytorch.optional(),
})

const overrideSchema = z.strictObject({ ...replaceable, sampler: samplerOverrideSchema }).partial()

export const configSchema = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(CONFIG_VERSION),
  dataset: datasetSchema,
  ...settingsSchema.shape,
  splits: namedRecord(overrideSchema).default({}).describe('For each split, the top-level keys that it replaces.'),
})

/** A config as a user writes it. */
export type ConfigInput = z.input<typeof configSchema>
/** A config with its defaults filled in. */
export type Config = z.output<typeof configSchema>
/** The keys that one split replaces. */
export type Override = z.output<typeof overrideSchema>
export type SettingsInput = z.input<typeof settingsSchema>
export type Settings = z.output<typeof settingsSchema>
