import { BatchscopeError } from '../../errors/errors.js'
import { choose } from '../search/choice.js'
import { Ledger, type LedgerOptions } from '../search/ledger.js'
import { replayWaitShare } from '../search/replay.js'
import { search } from '../search/search.js'
import type { Candidate, Goal, Measurement, TrialRunner } from '../search/types.js'

export const MiB = 2 ** 20

/** One sample's costs in milliseconds. Reading and `sleep` wait; the rest computes. */
export interface Workload {
  read?: number
  decode?: number
  transform?: number
  sleep?: number
  /** Every fifth batch takes this many times as long as the others. */
  uneven?: number
  /** A shallow queue loses `handover` ÷ prefetch² of the rate. Each worker beyond the cores adds `crowding` to the CPU time. */
  handover?: number
  crowding?: number
  /** The most that computing strays from its mean time, as a share. It changes over a few trials. */
  drift?: number
  decodedBytes?: number
  gpu?: { software: boolean; speedUp: number }
}

export const photos: Workload = { read: 0.05, decode: 1.4, transform: 0.5, decodedBytes: 1000 * MiB }

/** A machine whose true rates are known, measured with seeded noise. */
export class Simulation implements TrialRunner {
  readonly measured: Candidate[] = []
  readonly goal: Goal
  private slowness = 1

  constructor(
    private readonly workload: Workload,
    goal: Partial<Goal> = {},
    private seed = 1,
    private readonly noise = 0.03,
  ) {
    this.goal = { stepMs: 0, batchSize: 16, ranks: 1, cores: 4, memoryBudget: 4096 * MiB, maxWorkers: 32, ...goal }
  }

  memoryBytes({ workers, prefetch, batchSize }: Candidate) {
    return (70 + 20 * workers + 0.6 * batchSize * (prefetch + 1)) * MiB
  }

  fullCacheBytes(cache: Candidate['cache']) {
    return (this.workload.decodedBytes ?? 0) * { none: 0, encoded: 0.1, decoded: 1, shared: 1 }[cache]
  }

  truth({ workers, prefetch, batchSize, cache, cacheBytes = Infinity, device }: Candidate, slowness = 1) {
    const { read = 0, sleep = 0, handover = 0.2, crowding = 0.002, gpu } = this.workload
    const [decode, transform] = [this.workload.decode, this.workload.transform].map((ms = 0) => ms * slowness)
    const missed = this.fullCacheBytes(cache) ? Math.max(0, 1 - cacheBytes / this.fullCacheBytes(cache)) : 1
    const decoding = { none: 1, encoded: 1, decoded: missed, shared: missed + 0.1 }[cache]
    const stageMs = { read: read * (cache === 'shared' ? 1 : missed), decode: decode * decoding, transform, collate: 0 }
    const cpuMs = stageMs.decode + transform + 0.02 * slowness
    const cores = this.goal.cores * this.goal.ranks
    const parallel = Math.min(Math.max(1, workers), prefetch * batchSize)
    const crowded = 1 + crowding * Math.max(0, workers - cores)
    const speedUp = device === 'webgpu' ? gpu!.speedUp : 1
    const rate =
      1000 *
      Math.min(parallel / (cpuMs + stageMs.read + sleep), cores / cpuMs) *
      Math.max(0.1, 1 - handover / prefetch ** 2)
    return {
      rate: (rate * speedUp) / crowded,
      cpuMs: cpuMs * crowded,
      stageMs: { ...stageMs, transform: transform + sleep },
    }
  }

  measure(candidate: Candidate): Promise<Measurement> {
    const { gpu, uneven = 1, drift } = this.workload
    if (candidate.device === 'webgpu' && !gpu) {
      return Promise.reject(new BatchscopeError('GPU_UNAVAILABLE', 'There is no adapter.\nUse the CPU.'))
    }
    this.measured.push(candidate)
    if (drift) this.slowness = (this.slowness + this.jitter(drift)) / 2
    const { rate, cpuMs, stageMs } = this.truth(candidate, this.slowness)
    const samplesPerSecond = rate * this.jitter()
    const meanMs = (1000 * candidate.batchSize) / samplesPerSecond
    const intervals = Array.from({ length: 20 }, (_, at) => ((at % 5 ? 1 : uneven) * 5 * meanMs) / (4 + uneven))
    const stepMs = (this.goal.stepMs * candidate.batchSize) / this.goal.batchSize
    const adapter = { name: 'Simulated', software: gpu?.software ?? false }
    return Promise.resolve({
      samplesPerSecond,
      waitShare: replayWaitShare(intervals, stepMs, candidate.workers && candidate.prefetch),
      // How many cores a run keeps busy varies less than its rate.
      cpuMs: ((cpuMs * rate) / samplesPerSecond) * this.jitter(this.noise / 3),
      demandMs: cpuMs * this.jitter(),
      stageMs,
      device: candidate.device === 'webgpu' ? { adapter, uploadMs: 1, computeMs: 2, readbackMs: 3 } : undefined,
    })
  }

  async tune({ batchSizes = [this.goal.batchSize], ...options }: LedgerOptions & { batchSizes?: number[] } = {}) {
    const ledger = new Ledger(this, this.goal, options)
    await search(ledger, batchSizes, true)
    return { ledger, trials: ledger.trials(), choice: choose(ledger.trials(), this.goal) }
  }

  private jitter(noise = this.noise) {
    this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0
    return 1 + noise * (this.seed / 2 ** 31 - 1)
  }
}
