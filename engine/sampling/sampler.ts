import type { SamplerConfig } from './registry.js'
import { blockShuffleOrder } from './block-shuffle.js'
import { bucketedOrder } from './bucketed.js'
import { Generator, identity } from './generator.js'
import { shardOrder } from './shard.js'
import { balancedWeights, drawWithoutReplacement, drawWithReplacement } from './weighted.js'

const DEFAULT_BLOCK_SIZE = 1024

/** What a sampler knows of the dataset. */
export interface Population {
  /** The indices left after exclusions, ascending. */
  kept: Uint32Array
  /** For each kept sample, the weight, label or length that the sampler asked for. */
  measures?: Float64Array
  blocks?: number[]
}

export interface EpochRequest {
  sampler: SamplerConfig
  population: Population
  seed: number
  epoch: number
  batchSize: number
  rank: number
  worldSize: number
}

export interface Draws {
  indices: Uint32Array
  /** How many earlier draws in this epoch, over all ranks, took the same sample. Absent when all are 0. */
  repeats?: Uint32Array
}

/** The draws in one epoch, over all ranks and before padding. */
export function drawCount(sampler: SamplerConfig, keptSamples: number): number {
  return keptSamples > 0 && 'numSamples' in sampler ? (sampler.numSamples ?? keptSamples) : keptSamples
}

function blockStarts({ kept, blocks }: Population, blockSize?: number): number[] {
  if (blocks && blockSize === undefined) return blocks
  const size = blockSize ?? DEFAULT_BLOCK_SIZE
  return Array.from({ length: Math.ceil(((kept.at(-1) ?? -1) + 1) / size) }, (_, block) => block * size)
}

function epochOrder({ sampler, population, seed, epoch, batchSize, worldSize }: EpochRequest): Uint32Array {
  const { kept, measures = new Float64Array() } = population
  const random = new Generator((seed >>> 0) + (epoch >>> 0))
  const draws = drawCount(sampler, kept.length)
  switch (sampler.kind) {
    case 'sequential':
      return identity(draws)
    case 'shuffle':
      return random.permutation(draws)
    case 'blockShuffle':
      return blockShuffleOrder(kept, blockStarts(population, sampler.blockSize), sampler.window, random)
    case 'weighted':
      return (sampler.replacement ? drawWithReplacement : drawWithoutReplacement)(measures, draws, random)
    case 'classBalanced':
      return drawWithReplacement(balancedWeights(measures), draws, random)
    case 'bucketed':
      return bucketedOrder(measures, batchSize * worldSize, sampler.poolBatches, random)
  }
}

/** One rank's draws for one epoch: a pure function of the request. It is also a task, for large datasets. */
export default function drawEpoch(request: EpochRequest): Draws {
  const { population, sampler, rank, worldSize } = request
  const { kept } = population
  const { positions, repeats } = shardOrder(epochOrder(request), kept.length, sampler.shard, rank, worldSize)
  for (let at = 0; at < positions.length; at++) positions[at] = kept[positions[at]]
  return { indices: positions, repeats }
}
