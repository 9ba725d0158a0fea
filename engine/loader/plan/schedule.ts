import type { Settings } from '../../config/schema.js'
import { BatchscopeError } from '../../errors/errors.js'
import { formatBytes, formatCount } from '../../errors/wording.js'
import { memoryLimit } from '../../runtime/memory.js'
import { runTask } from '../../runtime/task.js'
import drawEpoch, { type Draws, type EpochRequest } from '../../sampling/epoch.js'
import { identity } from '../../sampling/generator.js'
import { samplesInRows, spreadOverRows } from '../../sampling/packs.js'
import type { Ranks } from '../../sampling/ranks.js'
import { drawCount, type Population } from '../../sampling/sampler.js'
import { batchingOf, batchRange, turnAfter, turnCount, type Deal } from '../../sampling/shard.js'
import type { SamplesWork } from '../workers/protocol.js'
import type { EpochPlan, HostOptions, Position, Rest } from '../types.js'

/** Larger epochs are drawn in another thread, so that they do not stall this one. */
const QUICK_DRAWS = 200_000
/** As many indices as one buffer holds. */
const MOST_DRAWS = 500_000_000

type OrderSettings = Pick<Settings, 'sampler' | 'seed' | 'batchSize' | 'dropLast'>

export type Share = Ranks & Pick<HostOptions, 'evenBatches'>

/** One batch's samples. Copies, because sending a view to a worker would send the whole epoch with it. */
export function samplesOf(plan: EpochPlan, batch: number): Pick<SamplesWork, 'indices' | 'repeats' | 'rows'> {
  const range = batchRange(plan, batch)
  const [indices, repeats] = [plan.indices.slice(...range), plan.repeats?.slice(...range)]
  if (!plan.packs) return { indices, repeats }
  const packs = samplesInRows(plan.packs, indices)
  return {
    indices: packs.members,
    repeats: repeats && spreadOverRows(packs, (row) => repeats[row]),
    rows: spreadOverRows(packs, (row) => row),
  }
}

/** Which samples go into which batch, on which rank. With packing, it deals and counts rows. `batchscope/pytorch/schedule.py` is its twin. */
export class Schedule {
  /** Kept, because the count of batches is asked for with every batch. */
  private counted?: { rest?: Rest; batches: number }

  constructor(
    readonly settings: OrderSettings,
    readonly population: Population,
    readonly share: Share,
  ) {
    this.checkSize()
  }

  /** In an epoch, over all ranks and before padding. */
  get draws(): number {
    const { kept, packs } = this.population
    return packs ? packs.starts.length - 1 : drawCount(this.settings.sampler, kept.length)
  }

  /** The most samples that one batch may hold. */
  mostSamples(): number {
    const starts = this.population.packs?.starts ?? Uint32Array.of(0, 1)
    const fullest = starts.reduce((most, start, row) => Math.max(most, row && start - starts[row - 1]), 0)
    return fullest * Math.min(this.settings.batchSize, this.samples())
  }

  /** This rank's samples in a whole epoch. */
  samples(): number {
    return batchingOf(this.deal(), this.share.rank).samples
  }

  /** This rank's batches in a whole epoch, or in the rest of one. */
  batches(rest?: Rest): number {
    if (!this.counted || this.counted.rest !== rest) {
      this.counted = { rest, batches: batchingOf(this.deal(rest), this.share.rank).batches }
    }
    return this.counted.batches
  }

  startOf(epoch: number): Position {
    return { epoch, batch: 0, worldSize: this.share.worldSize }
  }

  /** The same place in the epoch for these ranks, which share what ranks of another number left of it. */
  adopt(position: Position): Position {
    const { epoch, batch, worldSize, rest } = position
    if (worldSize === this.share.worldSize) return position
    if (batch === 0) return { ...this.startOf(epoch), ...(rest && { rest }) }
    const deal = this.deal(rest, worldSize)
    const start = batch < batchingOf(deal, 0).batches ? turnAfter(deal, batch) : this.draws
    return { ...this.startOf(epoch), rest: { start, firstWorldSize: rest?.firstWorldSize ?? worldSize } }
  }

  async plan(epoch: number, rank = this.share.rank, rest?: Rest): Promise<EpochPlan> {
    const { sampler, seed, batchSize } = this.settings
    const { draws } = this
    const population = this.population.packs ? { kept: identity(draws) } : this.population
    const deal = this.deal(rest)
    const stepSize = batchSize * (rest?.firstWorldSize ?? deal.worldSize)
    const request: EpochRequest = { sampler, seed, population, epoch, stepSize, deal, rank }
    const drawn =
      Math.max(draws, population.kept.length) <= QUICK_DRAWS
        ? drawEpoch(request)
        : await runTask<EpochRequest, Draws>(new URL('../../sampling/epoch.js', import.meta.url), request)
    const batching = batchingOf(deal, rank)
    const fair = batchingOf({ ...deal, end: draws }, rank).samples
    const loaded = Math.min(batching.samples, batching.batches * batchSize)
    const { packs } = this.population
    return { ...drawn, ...batching, packs, padded: Math.max(0, loaded - fair), dropped: Math.max(0, fair - loaded) }
  }

  work(plan: EpochPlan, epoch: number, batch: number): SamplesWork {
    return { kind: 'samples', epoch, ...samplesOf(plan, batch) }
  }

  deal(rest?: Rest, worldSize = this.share.worldSize): Deal {
    const { sampler, batchSize, dropLast } = this.settings
    const { draws } = this
    const sizes = { worldSize, batchSize, dropLast }
    if (!rest) {
      const inRuns = this.share.evenBatches
      const mode = inRuns && sampler.shard === 'exact' ? 'pad' : sampler.shard
      return { ...sizes, start: 0, end: turnCount(draws, mode, worldSize), inRuns }
    }
    // The rest is never padded. With `dropLast` it is cut to whole steps, and otherwise ends where the epoch did.
    const { start, firstWorldSize } = rest
    const end = dropLast
      ? start + turnCount(Math.max(0, draws - start), 'drop', worldSize)
      : Math.min(draws, turnCount(draws, sampler.shard, firstWorldSize))
    return { ...sizes, start, end: Math.max(start, end) }
  }

  /** An order is drawn whole, and this rank's indices and repeats are held for two epochs and copied once. */
  private checkSize(): void {
    const bytes = 8 * this.draws + 24 * this.samples()
    const limit = memoryLimit()
    if (this.draws <= MOST_DRAWS && bytes <= limit / 2) return
    const cause =
      this.draws > MOST_DRAWS
        ? `is past the limit of ${formatCount(MOST_DRAWS)}`
        : `takes ${formatBytes(bytes)} to order, and may take half of the ${formatBytes(limit)} of memory here`
    const [path, fix] =
      this.draws === this.population.kept.length
        ? ['dataset.path', 'Open fewer of the files, or raise the memory limit.']
        : ['sampler.numSamples', 'Lower "sampler.numSamples", and run more epochs.']
    throw new BatchscopeError('MEMORY_LIMIT', `An epoch of ${formatCount(this.draws)} draws ${cause}.\n${fix}`, {
      path,
    })
  }
}
