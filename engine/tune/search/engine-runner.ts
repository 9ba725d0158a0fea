import type { Settings } from '../../config/schema.js'
import { BatchscopeError } from '../../errors/errors.js'
import { plural } from '../../errors/wording.js'
import type { BatchLoader } from '../../loader/types.js'
import { machineMemory } from '../../runtime/memory.js'
import { collectGarbage } from '../../runtime/reclaim.js'
import { totalMs, wantedCores } from '../measure/stretch.js'
import { readNotes } from '../measure/verdict.js'
import { fullCacheBytes, PROCESS_BYTES } from '../memory.js'
import { checkHasBatches } from '../run.js'
import { configWith, settingsOf, type Target } from '../target.js'
import { runFlatOut } from './flat-out.js'
import { kindOf } from './ledger.js'
import { replayWaitShare } from './replay.js'
import { timePartOfBatch } from './software-device.js'
import type { Candidate, Goal, Measurement, TrialRunner } from './types.js'

/** What a WebGPU device takes in this process, beside the loader's own estimate. */
const DEVICE_BYTES = 256 * 2 ** 20
/** A cached trial needs a weight for each sample, which stops being cheap about here. */
const MOST_CACHED_SAMPLES = 2 ** 24
const SIZING_SAMPLES = 8
/** Very cheap batches are mostly JavaScript, which a new thread runs at half speed until it has been compiled. */
const COMPILING_MS = 1500

export function candidateSettings(target: Target, candidate: Candidate): Partial<Settings> {
  const { batchSize, workers, prefetch, cache, cacheBytes, device } = candidate
  const collate = { ...settingsOf(target).collate, device }
  const budget = cacheBytes === undefined ? {} : { cacheBytes }
  return { batchSize, workers, prefetch, cache, ...budget, collate }
}

/** Runs trials on the real loader. Only one is open at a time, and it is kept while only live settings change. */
export class EngineRunner implements TrialRunner {
  private loader!: BatchLoader
  private openAs?: string
  private cacheSizes = { none: 0, encoded: 0, decoded: 0, shared: 0 }
  /** What this process holds beyond a rank's own, such as the app around it. */
  private readonly otherBytes = Math.max(0, process.memoryUsage.rss() - PROCESS_BYTES)
  /** One worker's uncached time for a sample. */
  private sampleMs = 0
  /** What the operating system's cache did to the uncached trials. */
  notes: string[] = []

  private constructor(
    private readonly target: Target,
    private readonly goal: Goal,
    private readonly windowMs: number,
  ) {}

  /** Builds a few samples to learn their size, so that no whole batch is built before it is known to fit. */
  static async open(target: Target, goal: Goal, windowMs: number, signal?: AbortSignal): Promise<EngineRunner> {
    const runner = new EngineRunner(target, goal, windowMs)
    const batchSize = Math.min(SIZING_SAMPLES, goal.batchSize)
    try {
      await runner.reopen({ batchSize, workers: 1, prefetch: 1, cache: 'none', device: 'cpu' }, {}, signal)
      await runFlatOut(runner.loader, { warmUpMs: 0, windowMs: 0, signal })
      runner.learn()
      runner.openAs = 'sizing'
      return runner
    } catch (error) {
      await runner.close()
      throw error
    }
  }

  get warnings(): readonly string[] {
    return this.loader.warnings
  }

  /** Undefined with `dropLast`, where it depends on the batch size. */
  get epochSamples(): number | undefined {
    return this.loader.settings.dropLast ? undefined : this.loader.samples
  }

  memoryBytes({ batchSize, workers, prefetch, device }: Candidate): number {
    const collate = { ...this.loader.settings.collate, device }
    const loader = this.loader.estimateMemory({ batchSize, workers, prefetch, collate, cache: 'none' })
    return PROCESS_BYTES + loader + (device === 'webgpu' ? DEVICE_BYTES : 0)
  }

  fullCacheBytes(cache: Settings['cache']): number {
    return this.cacheSizes[cache]
  }

  async measure(candidate: Candidate, signal: AbortSignal): Promise<Measurement> {
    try {
      const share = Math.min(1, (candidate.cacheBytes ?? 0) / (this.fullCacheBytes(candidate.cache) || 1))
      if (share === 0 || share === 1) return await this.measureOnce(candidate, share, signal)
      const cached = await this.measureOnce(candidate, share, signal)
      const uncached = await this.measureOnce({ ...candidate, cache: 'none' }, 0, signal)
      return blend(cached, uncached, share)
    } catch (error) {
      await this.close()
      throw error
    }
  }

  async close(): Promise<void> {
    if (this.openAs === undefined) return
    this.openAs = undefined
    await this.loader.close()
    collectGarbage()
  }

  private async measureOnce(candidate: Candidate, cacheShare: number, signal: AbortSignal): Promise<Measurement> {
    const { workers, prefetch, cache, device } = candidate
    const fresh = this.openAs !== kindOf(candidate)
    const before = this.loader.settings.workers
    // With no workers, the calling thread takes up code that is new to it.
    const newThreads = fresh || workers > before || (workers === 0 && before > 0)
    if (!fresh) await this.loader.update({ workers, prefetch })
    else if (cache === 'none') await this.reopen(candidate, {}, signal)
    else await this.reopenFilled(candidate, cacheShare, signal)
    const software = this.loader.metrics().device?.adapter.software
    const part = software ? await timePartOfBatch(this.loader, this.windowMs) : undefined
    const { summary, intervalsMs } = part
      ? { summary: part, intervalsMs: [(1000 * candidate.batchSize) / part.samplesPerSecond] }
      : await runFlatOut(this.loader, {
          warmUpMs: this.windowMs * (newThreads ? 0.5 : 0.1),
          fastWarmUpMs: newThreads ? COMPILING_MS : undefined,
          windowMs: this.windowMs,
          signal,
          check: () => this.checkMemory(candidate),
        })
    if (cache === 'none' && device === 'cpu' && workers === 1) {
      if (this.notes.length === 0) this.notes = readNotes(summary, this.loader.keptSamples, machineMemory())
      if (this.sampleMs === 0) this.learn()
      this.sampleMs = totalMs(summary.stageMs)
    }
    const cpuMs = (1000 * summary.cpuCores) / summary.samplesPerSecond
    const stepMs = (this.goal.stepMs * candidate.batchSize) / this.goal.batchSize
    return {
      samplesPerSecond: summary.samplesPerSecond,
      waitShare: replayWaitShare(intervalsMs, stepMs, workers === 0 ? 0 : prefetch),
      cpuMs,
      demandMs: (1000 * wantedCores(summary)) / summary.samplesPerSecond,
      stageMs: summary.stageMs,
      device: summary.device,
    }
  }

  private learn(): void {
    // A cache is tried on chosen samples, which packing cannot draw. It would not spare the tokenising either.
    const packs = this.loader.settings.collate.kind === 'pack'
    if (this.splitLength <= MOST_CACHED_SAMPLES && !packs) this.cacheSizes = { none: 0, ...fullCacheBytes(this.loader) }
  }

  private get splitLength(): number {
    return this.target.source.splits[this.target.split].length
  }

  /** The estimate cannot know what the user's own modules take, so a trial that outgrows the budget is stopped. */
  private checkMemory({ workers, prefetch }: Candidate): void {
    const used = (): number => process.memoryUsage.rss() - this.otherBytes
    if (used() <= this.goal.memoryBudget) return
    collectGarbage()
    if (used() <= this.goal.memoryBudget) return
    throw new BatchscopeError(
      'MEMORY_LIMIT',
      `A trial of ${plural(workers, 'worker')} and prefetch ${prefetch} reached the memory budget, and was stopped.\nRaise the budget.`,
    )
  }

  private async reopen(candidate: Candidate, changes: Partial<Settings>, signal?: AbortSignal): Promise<void> {
    await this.close()
    const changed = configWith(this.target, { ...candidateSettings(this.target, candidate), ...changes })
    const loader = await this.target.open(changed, { signal, rank: 0, worldSize: 1, steadyPace: true })
    this.loader = loader
    this.openAs = kindOf(candidate)
    checkHasBatches(loader)
  }

  /**
   * A cache shows its worth in the second epoch, which may be hours away. So the trial fills it with about a second's
   * worth of samples, and then draws only those.
   */
  private async reopenFilled(candidate: Candidate, share: number, signal: AbortSignal): Promise<void> {
    const { batchSize, workers } = candidate
    const { onError, sampler: own } = this.loader.settings
    if (this.openAs === undefined || own.kind === 'weighted' || onError === 'skip') {
      await this.reopen({ ...candidate, cache: 'none', device: 'cpu' }, {}, signal)
    }
    const { indices } = await this.loader.plan(0)
    const quick = Math.max(batchSize, (this.windowMs * Math.min(workers, 2)) / this.sampleMs)
    const fitting = Math.max(1, this.loader.keptSamples * (share < 1 ? share / 2 : 1))
    const first = [...new Set(indices.subarray(0, Math.min(batchSize * Math.ceil(quick / batchSize), fitting)))]
    // An unreadable sample would be drawn again and again, and soon pass maxSkipped.
    const chosen = onError === 'skip' ? await this.load(first, signal) : first
    const weights = new Array<number>(this.splitLength).fill(0)
    for (const index of chosen) weights[index] = 1
    const numSamples = Math.max(2 ** 15, 8 * batchSize)
    const sampler = { kind: 'weighted', weights, replacement: true, numSamples, shard: 'pad' } as const
    await this.reopen(candidate, { sampler }, signal)
    await this.load(chosen, signal)
  }

  /** Loads each of these samples once, and returns those that were not skipped. */
  private async load(indices: number[], signal: AbortSignal): Promise<number[]> {
    const { batchSize } = this.loader.settings
    const skipped = new Set<number>()
    for (let from = 0; from < indices.length; from += batchSize) {
      signal.throwIfAborted()
      const batch = await this.loader.peek(0, indices.slice(from, from + batchSize))
      batch.release()
      for (const { index } of batch.skipped) skipped.add(index)
    }
    return indices.filter((index) => !skipped.has(index))
  }
}

/** An epoch in which `share` of the samples come from the cache. Times add up; rates do not. */
export function blend(cached: Measurement, uncached: Measurement, share: number): Measurement {
  const mix = (pick: (from: Measurement) => number): number => share * pick(cached) + (1 - share) * pick(uncached)
  return {
    ...cached,
    samplesPerSecond: 1 / mix((from) => 1 / from.samplesPerSecond),
    cpuMs: mix((from) => from.cpuMs),
    demandMs: mix((from) => from.demandMs),
    stageMs: {
      read: mix((from) => from.stageMs?.read ?? 0),
      decode: mix((from) => from.stageMs?.decode ?? 0),
      transform: mix((from) => from.stageMs?.transform ?? 0),
      collate: mix((from) => from.stageMs?.collate ?? 0),
    },
  }
}
