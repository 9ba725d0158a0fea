import { z } from 'zod'
import type { Code } from '../codegen/literals.js'
import type { DatasetDescription } from '../dataset/description.js'
import type { Generator } from './generator.js'
import type { Packs } from './packs.js'

/** A number that a sampler needs for each sample. */
export interface Measure {
  of: 'weight' | 'class' | 'length'
  /** The sampler's key that says where the numbers are. */
  key: string
  /** A field, or one number for each sample of the split. */
  from: string | number[]
}

/** What a sampler knows of the dataset. */
export interface Population {
  /** The indices left after exclusions, ascending. */
  kept: Uint32Array
  /** For each kept sample, the measure that the sampler asked for. */
  measures?: Float64Array
  blocks?: number[]
  /** For the pack collator: the rows, which are then drawn in place of the samples. */
  packs?: Packs
}

/** What one epoch's order is drawn from. */
export interface Draw extends Population {
  measures: Float64Array
  /** How many draws to make. */
  count: number
  /** The samples in one batch on every rank. */
  stepSize: number
  random: Generator
}

/** The split that the plain PyTorch export reads. */
export interface ExportedSplit extends Pick<DatasetDescription, 'fields' | 'blocks'> {
  /** Whether its reader gives images as tensors, not as files. */
  decoded?: boolean
  /** Whether a sample's length is its tokens, which the script counts. */
  countsTokens?: boolean
}

/** Everything about one kind of sampler. The sandboxed page loads these, so they import no Node module. */
export interface Sampler<Schema extends z.ZodObject = z.ZodObject> {
  /** Its `kind` and its own options. */
  schema: Schema
  measure?(options: z.output<Schema>): Measure
  /** Refuses measures from which `count` samples cannot be drawn. */
  check?(options: z.output<Schema>, measures: Float64Array, count: number): void
  /** The epoch's draws over all ranks, as positions in `kept`. */
  order(options: z.output<Schema>, draw: Draw): Uint32Array
  /** The function of `batchscope.pytorch.orders` that gives the same order. */
  python(options: z.output<Schema>, split: ExportedSplit): Code
}

export function defineSampler<Schema extends z.ZodObject>(sampler: Sampler<Schema>): Sampler<Schema> {
  return sampler
}

/** The option of a sampler whose epoch may have any length. */
export const numSamples = z
  .int()
  .min(1)
  .optional()
  .describe('Draws in an epoch, over all ranks. Defaults to the kept samples.')

/** The draws in one epoch, over all ranks and before padding. */
export function drawCount(sampler: { kind: string; numSamples?: number }, keptSamples: number): number {
  return keptSamples > 0 ? (sampler.numSamples ?? keptSamples) : 0
}
