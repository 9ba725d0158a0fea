import type { Settings } from '../../config/schema.js'
import { runTask } from '../../runtime/task.js'
import drawEpoch, { drawCount, type Draws, type EpochRequest, type Population } from '../../sampling/sampler.js'
import { batchCount, shardLength } from '../../sampling/shard.js'
import type { SamplesWork } from '../workers/protocol.js'
import type { EpochPlan } from '../types.js'

/** Larger epochs are drawn in another thread, so that they do not stall this one. */
const QUICK_DRAWS = 200_000

type OrderSettings = Pick<Settings, 'sampler' | 'seed' | 'batchSize' | 'dropLast'>

/** Which samples go into which batch, on which rank. */
export class Schedule {
  constructor(
    readonly settings: OrderSettings,
    readonly population: Population,
    readonly rank: number,
    readonly worldSize: number,
  ) {}

  private get draws(): number {
    return drawCount(this.settings.sampler, this.population.kept.length)
  }

  samples(rank = this.rank): number {
    return shardLength(this.draws, this.settings.sampler.shard, rank, this.worldSize)
  }

  batches(rank = this.rank): number {
    return batchCount(this.samples(rank), this.settings.batchSize, this.settings.dropLast)
  }

  async plan(epoch: number, rank = this.rank): Promise<EpochPlan> {
    const { sampler, seed, batchSize } = this.settings
    const { population, worldSize, draws } = this
    const request: EpochRequest = { sampler, seed, batchSize, population, epoch, rank, worldSize }
    const drawn =
      Math.max(draws, population.kept.length) <= QUICK_DRAWS
        ? drawEpoch(request)
        : await runTask<EpochRequest, Draws>(new URL('../../sampling/sampler.js', import.meta.url), request)
    const batches = this.batches(rank)
    const fair = shardLength(draws, 'exact', rank, worldSize)
    const loaded = Math.min(drawn.indices.length, batches * batchSize)
    return { ...drawn, batches, padded: Math.max(0, loaded - fair), dropped: Math.max(0, fair - loaded) }
  }

  /** Copies, because sending a view to a worker would send the whole epoch with it. */
  work({ indices, repeats }: EpochPlan, epoch: number, batch: number): SamplesWork {
    const { batchSize } = this.settings
    const range = [batch * batchSize, (batch + 1) * batchSize] as const
    return { kind: 'samples', epoch, indices: indices.slice(...range), repeats: repeats?.slice(...range) }
  }
}
