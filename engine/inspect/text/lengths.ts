import type { Settings } from '../../config/schema.js'
import { Generator, identity } from '../../sampling/generator.js'
import { packRows } from '../../sampling/packs.js'
import { samplerOf, samplerSchema } from '../../sampling/registry.js'

export type Batching = 'pad' | 'bucketed' | 'pack'

export interface LengthSummary {
  /** Of the lengths before truncation. Each bar is `step` tokens wide. */
  bars: number[]
  step: number
  median: number
  longest: number
  /** From 0 to 1: of the samples, those that are cut, and of the tokens, those that are lost. */
  truncated: number
  lost: number
  /** From 0 to 1: the share of padding in the batches, for each way to make them. */
  padding: Record<Batching, number>
  /** The length of a packed row. */
  rowLength: number
}

const MOST_BARS = 48

const sum = (lengths: Float64Array): number => lengths.reduce((total, length) => total + length, 0)
const most = (lengths: Float64Array): number => lengths.reduce((high, length) => Math.max(high, length), 0)

/** The places in one epoch's batches, each as wide as its longest sample. */
function paddedPlaces(measures: Float64Array, given: object, { batchSize, seed }: Settings): number {
  const sampler = samplerSchema.parse(given)
  const draw = { kept: identity(measures.length), measures, count: measures.length, stepSize: batchSize }
  const order = samplerOf(sampler).order(sampler, { ...draw, random: new Generator(seed) })
  let places = 0
  for (let start = 0; start < order.length; start += batchSize) {
    const batch = Float64Array.from(order.subarray(start, start + batchSize), (at) => measures[at])
    places += batch.length * most(batch)
  }
  return places
}

/** What a `maxLength` would make of samples of these lengths. */
export function summariseLengths(
  whole: Float64Array,
  maxLength: number | undefined,
  settings: Settings,
): LengthSummary {
  const { sampler, collate } = settings
  const kept = whole.map((length) => Math.min(length, maxLength ?? Infinity))
  const [longest, tokens] = [most(whole), sum(kept)]
  const step = 2 ** Math.max(0, Math.ceil(Math.log2((longest + 1) / MOST_BARS)))
  const bars = Array<number>(Math.floor(longest / step) + 1).fill(0)
  for (const length of whole) bars[Math.floor(Math.max(0, length - 1) / step)]++
  const needed = maxLength ?? 2 ** Math.ceil(Math.log2(longest || 1))
  const rowLength = collate.length !== undefined && collate.length >= most(kept) ? collate.length : needed
  const shareOf = (places: number): number => (places > 0 ? 1 - tokens / places : 0)
  const buckets = sampler.kind === 'bucketed' ? sampler : { kind: 'bucketed', field: '' }
  return {
    bars,
    step,
    longest,
    rowLength,
    median: whole.toSorted().at(whole.length >> 1) ?? 0,
    truncated: kept.filter((length, at) => length < whole[at]).length / (whole.length || 1),
    lost: longest > 0 ? 1 - tokens / sum(whole) : 0,
    padding: {
      pad: shareOf(paddedPlaces(kept, { kind: sampler.kind === 'sequential' ? 'sequential' : 'shuffle' }, settings)),
      bucketed: shareOf(paddedPlaces(kept, buckets, settings)),
      pack: shareOf(rowLength * (packRows(identity(kept.length), kept, rowLength).starts.length - 1)),
    },
  }
}
