import { BatchscopeError } from '../../errors/errors.js'
import type { HostOptions, LentBatch, BatchLoader } from '../../loader/types.js'
import { consumeEpoch } from '../measure/consume.js'
import { Monitor } from '../measure/monitor.js'
import { Pacer } from '../measure/pacer.js'
import { Stretch, takeSnapshot } from '../measure/stretch.js'
import { Trace } from '../measure/trace.js'
import { checkHasBatches } from '../run.js'
import { changeBetween, type Pipeline } from './changes.js'
import type { LiveGoal, LiveUpdate } from './types.js'

export type PipelineOpener = (pipeline: Pipeline, options: HostOptions) => Promise<BatchLoader>

/** Drawing takes CPU from the loader, so points come once a second, and faster only just after a change. */
const WINDOW_MS = 1000
const EARLY_WINDOWS = 4
const STALL_MS = 3000

interface Running {
  loader: BatchLoader
  monitor: Monitor
  window?: Stretch
  windows: number
  reportedAt: number
}

/** Runs epoch after epoch for the live charts, following edits to the config as it goes. */
export class LiveRun {
  readonly trace = new Trace(50_000)
  private readonly startMs = performance.now()
  private readonly pacer: Pacer
  private running?: Running
  private reopen = new AbortController()
  private updates: Promise<void> = Promise.resolve()

  constructor(
    private pipeline: Pipeline,
    private goal: LiveGoal,
    private readonly open: PipelineOpener,
    private readonly onUpdate: (update: LiveUpdate) => void,
  ) {
    this.pacer = new Pacer(goal.stepMs)
  }

  /** Resolves once `signal` has aborted and the loader has closed. */
  async run(signal: AbortSignal): Promise<void> {
    const watchdog = setInterval(() => this.reportStall(), WINDOW_MS)
    try {
      while (!signal.aborted) {
        const stop = AbortSignal.any([signal, (this.reopen = new AbortController()).signal])
        await this.runLoader(stop).catch((error: unknown) => {
          if (!stop.aborted) throw error
        })
      }
    } finally {
      clearInterval(watchdog)
    }
  }

  setPipeline(pipeline: Pipeline): void {
    const change = changeBetween(this.pipeline, pipeline)
    this.pipeline = pipeline
    if (!change) return
    this.mark(change.label)
    const { running, reopen } = this
    const { live } = change
    if (!running || !live) return reopen.abort()
    this.updates = this.updates
      .then(() => running.loader.update(live))
      .then(() => this.measureAfresh())
      // Opening again either works, or reports the failure as the run's own.
      .catch(() => reopen.abort())
  }

  setGoal(goal: LiveGoal): void {
    const paceChanged = goal.stepMs !== this.goal.stepMs
    this.goal = goal
    this.pacer.stepMs = goal.stepMs
    if (!paceChanged) return
    this.mark(goal.stepMs > 0 ? `step ${goal.stepMs} ms` : 'flat out')
    this.measureAfresh()
  }

  private async runLoader(signal: AbortSignal): Promise<void> {
    const loader = await this.open(this.pipeline, { signal, onSpans: this.trace.addSpans })
    try {
      const monitor = new Monitor(loader)
      const running = (this.running = { loader, monitor, windows: 0, reportedAt: performance.now() })
      const { pacer, trace } = this
      for (;;) {
        checkHasBatches(loader)
        let delivered = false
        const onBatch = (batch: LentBatch): void => {
          delivered = true
          this.arrived(running, batch)
        }
        await consumeEpoch(loader, { pacer, trace, signal, onBatch })
        if (!delivered) throw new BatchscopeError('DATASET_EMPTY', 'Every sample was skipped.\nSee why in Health.')
        monitor.epochDelivered()
      }
    } finally {
      this.running = undefined
      await loader.close()
    }
  }

  /** Windows run from one arrival to another, so that slow batches do not make the rate jump between counts. */
  private arrived(running: Running, batch: LentBatch): void {
    running.monitor.arrived(batch)
    if (!running.window) return void (running.window = new Stretch(takeSnapshot(running.loader)))
    running.window.add(batch)
    const dueMs = running.windows < EARLY_WINDOWS ? WINDOW_MS / 2 : WINDOW_MS
    if (performance.now() - running.window.from.atMs >= dueMs) this.report(running)
  }

  private reportStall(): void {
    const { running } = this
    if (running && performance.now() - running.reportedAt > STALL_MS + 3 * this.goal.stepMs) this.report(running)
  }

  private report(running: Running): void {
    const { loader, monitor } = running
    const { stepMs, memoryBudget } = this.goal
    const now = takeSnapshot(loader)
    const summary = (running.window ?? new Stretch(now)).summarise(now)
    const { samplesPerSecond, queueDepth, waitMedianMs, waitP95Ms, cpuCores, memoryBytes } = summary
    const { batchSize, prefetch } = loader.settings
    const needed = stepMs > 0 ? (1000 * batchSize) / stepMs : null
    const measured = { samplesPerSecond, queueDepth, waitMedianMs, waitP95Ms, cpuCores, memoryBytes }
    running.window = new Stretch(now)
    running.windows++
    running.reportedAt = now.atMs
    this.onUpdate({
      point: { seconds: this.seconds(), needed, prefetch, ...measured },
      epoch: loader.epoch,
      assessment: monitor.assess(stepMs, memoryBudget, now),
    })
  }

  private measureAfresh(): void {
    if (!this.running) return
    this.running.monitor.restart()
    this.running.window = undefined
    this.running.windows = 0
  }

  private mark(label: string): void {
    this.onUpdate({ mark: { seconds: this.seconds(), label } })
  }

  private seconds(): number {
    return (performance.now() - this.startMs) / 1000
  }
}
