import { Generator } from './generator.js'
import { inSteps } from './in-steps.js'
import { samplerOf, type SamplerConfig } from './registry.js'
import { drawCount, type Population } from './sampler.js'
import { shardOrder, type Deal } from './shard.js'

export interface EpochRequest {
  sampler: SamplerConfig
  population: Population
  seed: number
  epoch: number
  /** The samples in one batch on each of the ranks that began the epoch. */
  stepSize: number
  deal: Deal
  rank: number
}

export interface Draws {
  indices: Uint32Array
  /** How many earlier draws in this epoch, over all ranks, took the same sample. Absent when all are 0. */
  repeats?: Uint32Array
}

function lookUpEach([positions, kept]: Uint32Array[], from: number, to: number): void {
  for (let at = from; at < to; at++) positions[at] = kept[positions[at]]
}

/** One rank's draws for one epoch: a pure function of the request. It is also a task, for large datasets. */
export default function drawEpoch({ sampler, population, seed, epoch, stepSize, deal, rank }: EpochRequest): Draws {
  const { kept, blocks, measures = new Float64Array() } = population
  const random = new Generator((seed >>> 0) + (epoch >>> 0))
  const count = drawCount(sampler, kept.length)
  const order = samplerOf(sampler).order(sampler, { kept, blocks, measures, count, stepSize, random })
  const { positions, repeats } = shardOrder(order, kept.length, deal, rank)
  inSteps(positions.length, [positions, kept], lookUpEach)
  return { indices: positions, repeats }
}
