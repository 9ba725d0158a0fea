import { parseSettings } from '../config/parse.js'
import type { Settings } from '../config/schema.js'
import { checkIndex } from '../dataset/description.js'
import { abortedError, BatchscopeError } from '../errors/errors.js'
import { listOf } from '../errors/wording.js'
import { Resources } from './resources.js'
import { checkMemory, planMemory } from './memory/budget.js'
import { defaultWorkers } from './memory/default-workers.js'
import type { SamplesWork } from './workers/protocol.js'
import { checkRanks, checkWhole, type LoaderPlan } from './plan/loader-plan.js'
import { Schedule, type Share } from './plan/schedule.js'
import { checkRows, digestsOf, positionFrom, rowsDigest, stateAt, type Digests } from './plan/state.js'
import type {
  EpochPlan,
  HostOptions,
  LentBatch,
  LiveSettings,
  BatchLoader,
  LoaderMetrics,
  LoaderState,
  Position,
  RunningSettings,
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
  settings: RunningSettings
  private schedule: Schedule
  private digests?: Digests
  private readonly resources: Resources
  /** What was consumed: the running or last iteration's place, or else where the next begins. */
  private consumed: Position
  private upcoming: Position
  private iteration?: object
  private finishedEpoch?: number
  /** A state that was loaded before the rows of packing were known. */
  private unchecked?: LoaderState
  private closing?: Promise<void>
  private readonly onAbort = (): void => void this.close()

  constructor(
    private readonly loaderPlan: LoaderPlan,
    private readonly options: HostOptions,
  ) {
    const { settings, population, rank, worldSize } = loaderPlan
    this.schedule = new Schedule(settings, population, { rank, worldSize, evenBatches: options.evenBatches })
    this.consumed = this.upcoming = this.schedule.startOf(0)
    this.resources = new Resources(loaderPlan, options)
    const sizes = this.resources.sizes(this.schedule)
    this.settings = { ...settings, workers: settings.workers ?? defaultWorkers(settings, sizes) }
    checkMemory(this.settings, sizes)
    this.resources.configure(this.settings, this.schedule)
    if (options.state !== undefined) this.loadState(options.state)
    options.signal?.addEventListener('abort', this.onAbort)
  }

  get length(): number {
    this.checkMeasured()
    return this.schedule.batches()
  }

  get samples(): number {
    return this.schedule.samples()
  }

  get draws(): number {
    return this.schedule.draws
  }

  get batchesLeft(): number {
    const { batch, rest } = this.schedule.adopt(this.upcoming)
    return Math.max(0, this.schedule.batches(rest) - batch)
  }

  get kept(): Uint32Array {
    return this.loaderPlan.population.kept
  }

  get keptSamples(): number {
    return this.kept.length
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
    if (this.unchecked) checkRows(this.unchecked, this.digest())
    this.unchecked = undefined
  }

  async *lend(): AsyncGenerator<LentBatch, void> {
    this.checkOpen()
    if (!this.isMeasured) await this.prepare()
    const iteration = (this.iteration = {})
    const position = (this.consumed = this.schedule.adopt(this.upcoming))
    const { epoch } = position
    this.upcoming = this.schedule.startOf(epoch + 1)
    // Reading ahead into an epoch that never comes is waste, so it waits until the caller has shown that it loops.
    const lookAhead = this.finishedEpoch === epoch - 1
    const skipped: SkippedSample[] = []
    try {
      let askedAt = performance.now()
      await this.prepare()
      const { queue, meter } = this.resources
      while (this.iteration === iteration && position.batch < this.schedule.batches(position.rest)) {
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
        yield Object.assign(batch, { epoch, number: position.batch++, waitMs, queueDepth })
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
    if (epoch !== this.upcoming.epoch) this.upcoming = this.schedule.startOf(epoch)
    if (!this.iteration) this.consumed = this.upcoming
  }

  setRanks({ rank, worldSize, evenBatches = false }: Share): void {
    checkRanks({ rank, worldSize })
    const { population, share } = this.schedule
    if (rank === share.rank && worldSize === share.worldSize && evenBatches === (share.evenBatches ?? false)) return
    const schedule = new Schedule(this.settings, population, { rank, worldSize, evenBatches })
    checkMemory(this.settings, this.resources.sizes(schedule))
    this.iteration = undefined
    this.schedule = schedule
    this.resources.configure(this.settings, schedule)
  }

  state(): LoaderState {
    this.checkMeasured()
    // Part of the way through an epoch, a position belongs to the ranks that got there until others go on from it.
    const position = this.consumed.batch === 0 ? this.schedule.adopt(this.consumed) : this.consumed
    return stateAt(position, this.schedule, this.digest())
  }

  loadState(state: LoaderState): void {
    const position = positionFrom(state, this.schedule, this.digest())
    if (this.isMeasured) checkRows(state, this.digest())
    this.unchecked = this.isMeasured ? undefined : state
    this.consumed = this.upcoming = position
    this.iteration = undefined
  }

  update(changes: LiveSettings): Promise<void> {
    return new Promise((resolve) => {
      this.checkOpen()
      const {
        batchSize = this.settings.batchSize,
        workers = this.settings.workers,
        prefetch = this.settings.prefetch,
        requests = this.settings.requests,
      } = changes
      parseSettings({ batchSize, workers, prefetch, requests })
      const settings = { ...this.settings, batchSize, workers, prefetch, ...(requests && { requests }) }
      const { population, share } = this.schedule
      const resized = batchSize !== this.settings.batchSize
      const schedule = resized ? new Schedule(settings, population, share) : this.schedule
      checkMemory(settings, this.resources.sizes(schedule))
      for (const position of resized ? new Set([this.consumed, this.upcoming]) : []) {
        const atEnd = position.batch > 0 && position.batch >= this.schedule.batches(position.rest)
        position.batch = atEnd
          ? schedule.batches(position.rest)
          : Math.floor((position.batch * this.settings.batchSize) / batchSize)
      }
      this.settings = settings
      this.schedule = schedule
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
    const batch = await this.resources.waitFor(
      this.resources.factory.order(work, true, this.resources.ahead?.fetch(work.indices)).result,
    )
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
    const workers = changes.workers ?? this.settings.workers
    return planMemory({ ...this.settings, ...changes, workers }, this.resources.sizes(this.schedule)).total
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

  private digest(): Digests {
    const { description, population } = this.loaderPlan
    this.digests ??= digestsOf(description, this.settings, population.kept)
    if (population.packs) this.digests.rows ??= rowsDigest(population.packs)
    return this.digests
  }

  private get isMeasured(): boolean {
    return this.settings.collate.kind !== 'pack' || this.loaderPlan.population.packs !== undefined
  }

  private checkMeasured(): void {
    if (this.isMeasured) return
    throw new BatchscopeError('USAGE', 'Packing has not counted the tokens yet.\nFirst await loader.prepare().')
  }

  private checkOpen(): void {
    if (this.options.signal?.aborted) throw abortedError()
    if (this.closing) throw new BatchscopeError('CLOSED', 'The loader is closed.\nOpen a new one.')
  }
}
