import { abortedError, toBatchscopeError } from '../../errors/errors.js'
import { median } from '../measure/median.js'
import { eligible, fastest, finalists, HEADROOM, neededRate, ties } from './choice.js'
import type { Candidate, Goal, Measurement, Trial, TrialRunner } from './types.js'

const REPEATS = 3
const MOST_WAITING = 0.03

function keyOf({ batchSize, workers, prefetch, cache, device, persistent }: Candidate): string {
  return [batchSize, workers, prefetch, cache, device, persistent].join()
}

export interface LedgerOptions {
  /** Cancels the search. */
  signal?: AbortSignal
  /** Ends the search with what has been measured. */
  deadline?: AbortSignal
  /** Called before each measurement. */
  onTrial?: (candidate: Candidate) => void
}

/** Every measurement of a search. All trials go through here, so none passes the memory or the time budget. */
export class Ledger {
  private readonly entries = new Map<string, { candidate: Candidate; bytes: number; measurements: Measurement[] }>()
  private readonly failed = new Set<string>()
  private readonly stop: AbortSignal
  readonly notes = new Set<string>()
  /** Whether the memory budget ruled anything out. */
  memoryBound = false
  /** The cache's budget, where that is the config's to set and not the search's. */
  cacheBytes = Infinity

  constructor(
    readonly runner: TrialRunner,
    readonly goal: Goal,
    private readonly options: LedgerOptions = {},
  ) {
    this.stop = AbortSignal.any([options.signal, options.deadline].filter((signal) => signal !== undefined))
  }

  get outOfTime(): boolean {
    return this.options.deadline?.aborted ?? false
  }

  /** The memory left for a cache. */
  spareBytes(candidate: Candidate): number {
    return this.goal.memoryBudget - this.runner.memoryBytes(candidate)
  }

  /** Measures a candidate, unless that was done before. Undefined if it does not fit, fails, or time is up. */
  async trial(candidate: Candidate): Promise<Trial | undefined> {
    if (!this.entries.has(keyOf(candidate))) await this.measure(candidate)
    return this.find(candidate)
  }

  find(candidate: Candidate): Trial | undefined {
    return this.trials().find((trial) => keyOf(trial) === keyOf(candidate))
  }

  /** Drops a trial that must be neither shown nor chosen. */
  forget(candidate: Candidate): void {
    this.entries.delete(keyOf(candidate))
  }

  /** A candidate's costs for one sample, over its repeats. */
  costs(candidate: Candidate): { cpuMs: number; demandMs: number } {
    const measurements = this.entries.get(keyOf(candidate))?.measurements ?? []
    return {
      cpuMs: median(measurements.map(({ cpuMs }) => cpuMs)),
      demandMs: median(measurements.map(({ demandMs }) => demandMs)),
    }
  }

  /** Measures each finalist that needs it once more. Going round them in turn makes drift hit all alike. */
  async confirmOnce(): Promise<boolean> {
    const unsure = finalists(this.trials(), this.goal).filter(
      (trial) => trial.repeats.length < REPEATS && !this.failed.has(keyOf(trial)),
    )
    for (const trial of unsure) await this.measure(trial)
    return unsure.length > 0 && !this.outOfTime
  }

  trials(): Trial[] {
    const { ranks, cores, stepMs } = this.goal
    const needed = neededRate(this.goal)
    const trials = [...this.entries.values()].map(({ candidate, bytes, measurements }): Trial => {
      // A trial has the machine to itself, but a rank gets only its share of the cores.
      const repeats = measurements.map(({ samplesPerSecond, cpuMs }) =>
        ranks > 1 ? Math.min(samplesPerSecond, (1000 * cores) / cpuMs) : samplesPerSecond,
      )
      const rate = median(repeats)
      const waitShare = Math.max(median(measurements.map((each) => each.waitShare)), 1 - rate / needed)
      const full = this.runner.fullCacheBytes(candidate.cache)
      const cached = Math.min(full, candidate.cacheBytes ?? 0)
      const { stageMs, device } = measurements[measurements.length - 1]
      return {
        ...candidate,
        samplesPerSecond: rate,
        repeats,
        waitShare,
        keepsUp: stepMs > 0 ? rate >= HEADROOM * needed && waitShare <= MOST_WAITING : null,
        tiedWithBest: false,
        cpuCores: (this.costs(candidate).cpuMs * Math.min(rate, needed)) / 1000,
        memoryBytes: Math.round(bytes + cached),
        cacheShare: full > 0 ? cached / full : 0,
        stageMs,
        deviceTimes: device,
      }
    })
    for (const trial of eligible(trials)) trial.tiedWithBest = ties(trial, fastest(trials))
    return trials
  }

  private async measure(wanted: Candidate): Promise<void> {
    if (this.options.signal?.aborted) throw abortedError()
    const key = keyOf(wanted)
    if (this.outOfTime || this.failed.has(key)) return
    const entry = this.entries.get(key) ?? this.admit(wanted)
    if (!entry) return
    this.options.onTrial?.(entry.candidate)
    try {
      entry.measurements.push(await this.runner.measure(entry.candidate, this.stop))
      this.entries.set(key, entry)
    } catch (thrown) {
      if (this.options.signal?.aborted) throw abortedError()
      if (this.outOfTime) return
      const error = toBatchscopeError(thrown)
      const [cause] = error.message.split('\n')
      if (this.entries.size === 0) throw error
      if (error.code === 'MEMORY_LIMIT') this.memoryBound = true
      else if (wanted.device === 'cpu') throw error
      this.failed.add(key)
      this.notes.add(wanted.device === 'webgpu' ? `WebGPU was not timed. ${cause}` : cause)
    }
  }

  /** Gives a candidate's cache what room there is, or refuses a candidate that does not fit. */
  private admit(wanted: Candidate): { candidate: Candidate; bytes: number; measurements: Measurement[] } | undefined {
    const { batchSize, workers, prefetch, cache, device, persistent } = wanted
    const candidate: Candidate = { batchSize, workers, prefetch, cache, device }
    if (persistent !== undefined) candidate.persistent = persistent
    const spare = this.spareBytes(candidate)
    const full = Math.min(this.cacheBytes, this.runner.fullCacheBytes(cache))
    if (spare < full) this.memoryBound = true
    if (spare < full / 100) return undefined
    // The full size is an estimate from the first samples, so the cache may grow somewhat past it.
    if (cache !== 'none') candidate.cacheBytes = Math.floor(Math.min(spare, this.cacheBytes, 1.25 * full + 2 ** 20))
    return { candidate, bytes: this.goal.memoryBudget - spare, measurements: [] }
  }
}
