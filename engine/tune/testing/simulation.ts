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
  decodedBytes?: number
  gpu?: { software: boolean; speedUp: number }
}

export const photos: Workload = { read: 0.05, decode: 1.4, transform: 0.5, decodedBytes: 1000 * MiB }

/** A machine whose true rates are known, measured with seeded noise. */
export class Simulation implements TrialRunner {
  readonly measured: Candidate[] = []
  readonly goal: Goal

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
    return (this.workload.decodedBytes ?? 0) * { none: 0, encoded: 0.1, decoded: 1 }[cache]
  }

  truth({ workers, prefetch, batchSize, cache, cacheBytes = Infinity, device }: Candidate) {
    const { read = 0, decode = 0, transform = 0, sleep = 0, gpu } = this.workload
    const missed = this.fullCacheBytes(cache) ? Math.max(0, 1 - cacheBytes / this.fullCacheBytes(cache)) : 1
    const stageMs = { read: read * missed, decode: decode * (cache === 'decoded' ? missed : 1), transform, collate: 0 }
    const cpuMs = stageMs.decode + transform + 0.02
    const cores = this.goal.cores * this.goal.ranks
    const parallel = Math.min(Math.max(1, workers), prefetch * batchSize)
    const crowding = 1 - 0.002 * Math.max(0, workers - cores)
    const handover = 1 - 0.2 / prefetch ** 2
    const speedUp = device === 'webgpu' ? gpu!.speedUp : 1
    const rate = 1000 * Math.min(parallel / (cpuMs + stageMs.read + sleep), cores / cpuMs) * crowding * handover
    return { rate: rate * speedUp, cpuMs, stageMs: { ...stageMs, transform: transform + sleep } }
  }

  measure(candidate: Candidate): Promise<Measurement> {
    const { gpu, uneven = 1 } = this.workload
    if (candidate.device === 'webgpu' && !gpu) {
      return Promise.reject(new BatchscopeError('GPU_UNAVAILABLE', 'There is no adapter.\nUse the CPU.'))
    }
    this.measured.push(candidate)
    const { rate, cpuMs, stageMs } = this.truth(candidate)
    const samplesPerSecond = rate * this.jitter()
    const meanMs = (1000 * candidate.batchSize) / samplesPerSecond
    const intervals = Array.from({ length: 20 }, (_, at) => ((at % 5 ? 1 : uneven) * 5 * meanMs) / (4 + uneven))
    const stepMs = (this.goal.stepMs * candidate.batchSize) / this.goal.batchSize
    const adapter = { name: 'Simulated', software: gpu?.software ?? false }
    return Promise.resolve({
      samplesPerSecond,
      waitShare: replayWaitShare(intervals, stepMs, candidate.workers && candidate.prefetch),
      cpuMs: cpuMs * this.jitter(),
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

  private jitter() {
    this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0
    return 1 + this.noise * (this.seed / 2 ** 31 - 1)
  }
}
