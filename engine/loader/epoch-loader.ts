import { parseSettings } from '../config/parse.js'
import type { Settings } from '../config/schema.js'
import { checkIndex } from '../dataset/description.js'
import { abortedError, BatchscopeError } from '../errors/errors.js'
import { listOf } from '../errors/wording.js'
import { Resources } from './resources.js'
import { checkMemory, planMemory } from './memory/budget.js'
import type { Position } from './batch/prefetch-queue.js'
import type { SamplesWork } from './workers/protocol.js'
import { checkWhole, type LoaderPlan } from './plan/loader-plan.js'
import { Schedule } from './plan/schedule.js'
import { identityOf, positionFrom, type Identity } from './plan/state.js'
import type {
  EpochPlan,
  HostOptions,
  LentBatch,
  LiveSettings,
  BatchLoader,
  LoaderMetrics,
  LoaderState,
  SkippedSample,
} from './types.js'

function skipBudgetError(skipped: SkippedSample[], budget: number): BatchscopeError {
  const { index, key, stage, epoch, message } = skipped.at(-1)!
  return new BatchscopeError(
    'SKIP_BUDGET',
    `More than ${budget} samples were skipped in epoch ${epoch}: ${listOf(skipped.map((sample) => sample.key))}. ` +
      `The last: ${message.split('\n')[0]}\nFix or exclude them, or raise "maxSkipped".`,
    { index, key, stage },
  )
}

/** Keeps the place in the stream of epochs, and walks it. Threads and memory are `Resources`'s. */
export class EpochLoader implements BatchLoader {
  settings: Settings
  private schedule: Schedule
  private identity?: Identity
  private readonly resources: Resources
  /** What was consumed: the running or last iteration's place, or else where the next begins. */
  private consumed: Position = { epoch: 0, batch: 0 }
  private upcoming: Position = this.consumed
  private iteration?: object
  private finishedEpoch?: number
  private closing?: Promise<void>
  private readonly onAbort = (): void => void this.close()

  constructor(
    private readonly loaderPlan: LoaderPlan,
    private readonly options: HostOptions,
  ) {
    this.settings = loaderPlan.settings
    this.schedule = new Schedule(loaderPlan.settings, loaderPlan.population, loaderPlan.rank, loaderPlan.worldSize)
    this.resources = new Resources(loaderPlan, options)
    checkMemory(this.settings, this.resources.sizes(this.schedule))
    this.resources.configure(this.settings, this.schedule)
    if (options.state !== undefined) this.loadState(options.state)
    options.signal?.addEventListener('abort', this.onAbort)
  }

  get length(): number {
    return this.schedule.batches()
  }

  get keptSamples(): number {
    return this.loaderPlan.population.kept.length
  }

  get warnings(): readonly string[] {
    return this.loaderPlan.warnings
  }

  get epoch(): number {
    return (this.iteration ? this.consumed : this.upcoming).epoch
  }

  /** Does what must be awaited before a first batch: measuring samples for the sampler, and opening the device. */
  async prepare(): Promise<void> {
    this.checkOpen()
    await this.resources.prepare()
    this.checkOpen()
  }

  async *lend(): AsyncGenerator<LentBatch, void> {
    this.checkOpen()
    const iteration = (this.iteration = {})
    const position = (this.consumed = this.upcoming)
    const { epoch } = position
    this.upcoming = { epoch: epoch + 1, batch: 0 }
    // Reading ahead into an epoch that never comes is waste, so it waits until the caller has shown that it loops.
    const lookAhead = this.finishedEpoch === epoch - 1
    const skipped: SkippedSample[] = []
    try {
      let askedAt = performance.now()
      await this.prepare()
      const { queue, meter } = this.resources
      while (this.iteration === iteration && position.batch < this.length) {
        const queueDepth = queue.ready
        const batch = await this.resources.waitFor(queue.take(position, lookAhead))
        if (this.closing || this.iteration !== iteration) batch?.release()
        this.checkOpen()
        if (!batch || this.iteration !== iteration) continue
        if (skipped.push(...batch.skipped) > this.settings.maxSkipped) {
          batch.release()
          throw skipBudgetError(skipped, this.settings.maxSkipped)
        }
        const waitMs = performance.now() - askedAt
        meter.consumerWaitMs += waitMs
        meter.samples += batch.size
        meter.batches++
        yield { ...batch, epoch, number: position.batch++, waitMs, queueDepth }
        askedAt = performance.now()
        this.checkOpen()
      }
      if (this.iteration !== iteration) {
        throw new BatchscopeError(
          'CLOSED',
          'A newer iteration over this loader has ended this one.\nUse one loader for each loop.',
        )
      }
      this.finishedEpoch = epoch
      this.consumed = this.upcoming
      this.iteration = undefined
    } finally {
      if (this.iteration === iteration) {
        this.iteration = undefined
        this.resources.clear()
      }
    }
  }

  setEpoch(epoch: number): void {
    checkWhole('The epoch', epoch)
    if (epoch !== this.upcoming.epoch) this.upcoming = { epoch, batch: 0 }
    if (!this.iteration) this.consumed = this.upcoming
  }

  state(): LoaderState {
    const { version, ...identity } = this.identify()
    return { version, ...this.consumed, ...identity }
  }

  loadState(state: LoaderState): void {
    this.consumed = this.upcoming = positionFrom(state, this.identify())
    this.iteration = undefined
  }

  update(changes: LiveSettings): Promise<void> {
    return new Promise((resolve) => {
      this.checkOpen()
      const {
        batchSize = this.settings.batchSize,
        workers = this.settings.workers,
        prefetch = this.settings.prefetch,
      } = changes
      parseSettings({ batchSize, workers, prefetch })
      const settings = { ...this.settings, batchSize, workers, prefetch }
      const { population, rank, worldSize } = this.schedule
      const resized = batchSize !== this.settings.batchSize
      const schedule = resized ? new Schedule(settings, population, rank, worldSize) : this.schedule
      checkMemory(settings, this.resources.sizes(schedule))
      for (const position of resized ? new Set([this.consumed, this.upcoming]) : []) {
        const atEnd = position.batch > 0 && position.batch >= this.length
        position.batch = atEnd ? schedule.batches() : Math.floor((position.batch * this.settings.batchSize) / batchSize)
      }
      this.settings = settings
      this.schedule = schedule
      this.identity = undefined
      this.resources.configure(settings, schedule)
      resolve()
    })
  }

  async plan(epoch: number, rank?: number): Promise<EpochPlan> {
    checkWhole('The epoch', epoch)
    await this.prepare()
    return this.schedule.plan(epoch, rank)
  }

  async peek(epoch: number, which: number | readonly number[]): Promise<LentBatch> {
    const askedAt = performance.now()
    let work: SamplesWork
    if (typeof which === 'number') {
      checkIndex(which, this.length)
      work = this.schedule.work(await this.plan(epoch), epoch, which)
    } else {
      if (which.length === 0) throw new BatchscopeError('USAGE', 'A batch needs at least one sample.')
      for (const index of which) checkIndex(index, this.loaderPlan.description.length)
      work = { kind: 'samples', epoch, indices: Uint32Array.from(which) }
    }
    await this.prepare()
    const batch = await this.resources.waitFor(this.resources.factory.order(work, true).result)
    return {
      ...batch,
      epoch,
      number: typeof which === 'number' ? which : 0,
      waitMs: performance.now() - askedAt,
      queueDepth: 0,
    }
  }

  key(index: number): string {
    return this.resources.key(index)
  }

  metrics(): LoaderMetrics {
    return this.resources.metrics()
  }

  estimateMemory(changes: Partial<Settings> = {}): number {
    return planMemory({ ...this.settings, ...changes }, this.resources.sizes(this.schedule)).total
  }

  /** Ends the threads and frees the slots, unless an iteration is running. The next one starts them again. */
  async rest(): Promise<void> {
    if (!this.iteration && !this.closing) await this.resources.rest()
    await this.closing
  }

  close(): Promise<void> {
    this.options.signal?.removeEventListener('abort', this.onAbort)
    return (this.closing ??= this.resources.close())
  }

  private identify(): Identity {
    return (this.identity ??= identityOf(this.loaderPlan.description, this.schedule))
  }

  private checkOpen(): void {
    if (this.options.signal?.aborted) throw abortedError()
    if (this.closing) throw new BatchscopeError('CLOSED', 'The loader is closed.\nOpen a new one.')
  }
}
