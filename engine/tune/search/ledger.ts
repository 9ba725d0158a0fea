import { abortedError, toBatchscopeError } from '../../errors/errors.js'
import { cacheLimit } from '../../storage/limits.js'
import { median } from '../measure/median.js'
import { eligible, fastest, finalists, HEADROOM, neededRate, ties } from './choice.js'
import { withoutDrift, type Measured } from './drift.js'
import type { Candidate, Goal, Measurement, Trial, TrialRunner } from './types.js'

export const REPEATS = 3
const MOST_WAITING = 0.03

function keyOf({ batchSize, workers, prefetch, cache, device, persistent }: Candidate): string {
  return [batchSize, workers, prefetch, cache, device, persistent].join()
}

/** What a running loader cannot change between trials. */
export function kindOf({ batchSize, cache, device }: Candidate): string {
  return [batchSize, cache, device].join()
}

interface Entry extends Measured {
  bytes: number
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
  private readonly entries = new Map<string, Entry>()
  private readonly failed = new Set<string>()
  private readonly stop: AbortSignal
  readonly notes = new Set<string>()
  /** Whether the memory budget ruled anything out. */
  memoryBound = false
  /** The cache's budget, where that is the config's to set and not the search's. */
  cacheBytes = Infinity
  /** Whether trials are corrected for changes in the machine's speed. A sweep gives each as it was measured. */
  removesDrift = false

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

  /** What its cache may hold. A shared one is as fast as its trial only while the system can keep it in memory. */
  cacheRoom(candidate: Candidate): number {
    const spare = this.spareBytes(candidate)
    return candidate.cache === 'shared' ? Math.min(cacheLimit(), spare * this.goal.ranks) : spare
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
    const entry = this.entries.get(keyOf(candidate))
    const measurements = entry ? this.measurementsOf(entry) : []
    return {
      cpuMs: median(measurements.map(({ cpuMs }) => cpuMs)),
      demandMs: median(measurements.map(({ demandMs }) => demandMs)),
    }
  }

  /** Measures each finalist that needs it once more. Going round them in turn makes drift hit all alike. */
  async confirmOnce({ rivals = true } = {}): Promise<boolean> {
    const unsure = finalists(this.trials(), this.goal)
      .slice(0, rivals ? undefined : 1)
      .filter((trial) => trial.repeats.length < REPEATS && !this.failed.has(keyOf(trial)))
    for (const trial of unsure) await this.measure(trial)
    return unsure.length > 0 && !this.outOfTime
  }

  trials(): Trial[] {
    const { ranks, cores, stepMs } = this.goal
    const needed = neededRate(this.goal)
    const trials = [...this.entries.values()].map((entry): Trial => {
      const { candidate, bytes } = entry
      const measurements = this.measurementsOf(entry)
      // A trial has the machine to itself, but a rank gets only its share of the cores.
      const repeats = measurements.map(({ samplesPerSecond, cpuMs }) =>
        ranks > 1 ? Math.min(samplesPerSecond, (1000 * cores) / cpuMs) : samplesPerSecond,
      )
      const rate = median(repeats)
      const waitShare = Math.max(median(measurements.map((each) => each.waitShare)), 1 - rate / needed)
      const full = this.runner.fullCacheBytes(candidate.cache)
      const cached = this.cachedBytes(candidate)
      const byRate = measurements.toSorted((a, b) => a.samplesPerSecond - b.samplesPerSecond)
      const { stageMs, device } = byRate[byRate.length >> 1]
      return {
        ...candidate,
        samplesPerSecond: rate,
        repeats,
        waitShare,
        keepsUp: stepMs > 0 ? rate >= HEADROOM * needed && waitShare <= MOST_WAITING : null,
        tiedWithBest: false,
        cpuCores: (this.costs(candidate).cpuMs * Math.min(rate, needed)) / 1000,
        memoryBytes: Math.round(bytes + cached / (candidate.cache === 'shared' ? ranks : 1)),
        cacheShare: full > 0 ? cached / full : 0,
        stageMs,
        deviceTimes: device,
      }
    })
    for (const trial of eligible(trials)) trial.tiedWithBest = ties(trial, fastest(trials))
    return trials
  }

  private cachedBytes({ cache, cacheBytes = 0 }: Candidate): number {
    return Math.min(this.runner.fullCacheBytes(cache), cacheBytes)
  }

  private measurementsOf(entry: Entry): Measurement[] {
    if (!this.removesDrift) return entry.measurements
    const own = entry.candidate
    const alike = [...this.entries.values()].filter(
      ({ candidate }) => kindOf(candidate) === kindOf(own) && this.cachedBytes(candidate) === this.cachedBytes(own),
    )
    return withoutDrift(entry, alike, this.goal.cores)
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
      // Each trial teaches the runner more about sizes, which must not make the earlier ones look cheaper.
      for (const each of this.entries.values())
        if (kindOf(each.candidate) === kindOf(wanted)) each.bytes = this.runner.memoryBytes(each.candidate)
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
  private admit(wanted: Candidate): Entry | undefined {
    const { batchSize, workers, prefetch, cache, device, persistent } = wanted
    const candidate: Candidate = { batchSize, workers, prefetch, cache, device }
    if (persistent !== undefined) candidate.persistent = persistent
    const spare = this.spareBytes(candidate)
    const full = Math.min(this.cacheBytes, this.runner.fullCacheBytes(cache))
    const room = this.cacheRoom(candidate)
    if (room < full && (cache !== 'shared' || room < cacheLimit())) this.memoryBound = true
    if (room < full / 100) return undefined
    // The full size is an estimate from the first samples, so the cache may grow somewhat past it.
    if (cache !== 'none') candidate.cacheBytes = Math.floor(Math.min(room, this.cacheBytes, 1.25 * full + 2 ** 20))
    return { candidate, bytes: this.goal.memoryBudget - spare, measurements: [] }
  }
}
