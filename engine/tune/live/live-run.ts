import type { HostOptions, LentBatch, BatchLoader } from '../../loader/types.js'
import { consumeEpoch } from '../measure/consume.js'
import { Monitor, STALL_MS } from '../measure/monitor.js'
import { Pacer } from '../measure/pacer.js'
import { Stretch, takeSnapshot } from '../measure/stretch.js'
import { Trace } from '../measure/trace.js'
import { allSkippedError, checkHasBatches } from '../run.js'
import { changeBetween, type Pipeline } from './changes.js'
import type { LiveGoal, LiveUpdate } from './types.js'

export type PipelineOpener = (pipeline: Pipeline, options: HostOptions) => Promise<BatchLoader>

/** Drawing takes CPU from the loader, so points come once a second, and faster only just after a change. */
const WINDOW_MS = 1000
const EARLY_WINDOWS = 4

interface Running {
  loader: BatchLoader
  monitor: Monitor
  window?: Stretch
  windows: number
}

/** Runs epoch after epoch for the live charts, following edits to the config as it goes. */
export class LiveRun {
  readonly trace = new Trace()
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
    this.measureAfresh()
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
      const running = (this.running = { loader, monitor, windows: 0 })
      const { pacer, trace } = this
      for (;;) {
        checkHasBatches(loader)
        let delivered = false
        const onBatch = (batch: LentBatch): void => {
          delivered = true
          this.arrived(running, batch)
        }
        await consumeEpoch(loader, { pacer, trace, signal, onBatch, onStepped: () => monitor.asked() })
        if (!delivered) throw allSkippedError()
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
    if (running && running.monitor.waitingMs(performance.now()) >= STALL_MS) this.report(running)
  }

  private report(running: Running): void {
    const { loader, monitor } = running
    const { stepMs, memoryBudget } = this.goal
    const now = takeSnapshot(loader)
    const waitingMs = monitor.waitingMs(now.atMs)
    const window = running.window ?? new Stretch(now)
    const summary = (waitingMs > 0 ? new Stretch(window.from) : window).summarise(now, waitingMs)
    const { samplesPerSecond, queueDepth, waitMedianMs, waitP95Ms, cpuCores, memoryBytes } = summary
    const { batchSize, prefetch } = loader.settings
    // An epoch's last batch may be short, and still takes a step.
    const samplesAStep = summary.batches > 0 ? summary.samples / summary.batches : batchSize
    const needed = stepMs > 0 ? (1000 * samplesAStep) / stepMs : null
    const measured = { samplesPerSecond, queueDepth, waitMedianMs, waitP95Ms, cpuCores, memoryBytes }
    // A window that began in the middle of a wait would hold one more batch than steps.
    if (waitingMs === 0) running.window = new Stretch(now)
    running.windows++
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
