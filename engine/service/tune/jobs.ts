import { abortedError, BatchscopeError } from '../../errors/errors.js'
import { writeAtomically } from '../../runtime/write-file.js'
import { tuneOwnLoader } from '../../tune/own/tune.js'
import { liveRecord, searchRecords, withRecords, type RunRecord } from './history.js'
import { LiveRun } from '../../tune/live/live-run.js'
import type { LiveGoal, LivePoint, LiveUpdate } from '../../tune/live/types.js'
import type { Trace } from '../../tune/measure/trace.js'
import type { Assessment } from '../../tune/measure/types.js'
import { tunePyTorch } from '../../tune/pytorch/tune.js'
import type { SearchProgress, TuneResult } from '../../tune/search/types.js'
import type { Target } from '../../tune/target.js'
import { autoTune, compareDevices, sweepGrid } from '../../tune/tune.js'
import type { SearchRequest, TuneGoal } from '../calls/tune.js'
import type { ServiceContext } from '../context.js'
import type { CallContext } from '../calls/call.js'
import type { JsonStore } from '../stores/json-store.js'

function liveGoal({ flatOut, stepMs, memoryGiB }: TuneGoal): LiveGoal {
  return { stepMs: flatOut ? 0 : stepMs, memoryBudget: memoryGiB * 2 ** 30 }
}

/** The Tune view's runs and searches. Only one runs at a time, since two would measure each other. */
export class TuneJobs {
  private current?: { controller: AbortController; ended: Promise<unknown> }
  private live?: LiveRun
  private goal?: LiveGoal
  private trace?: Trace

  constructor(
    private readonly service: ServiceContext,
    private readonly history: JsonStore<RunRecord[]>,
  ) {
    service.workspace.onChange((dataset) => {
      if (dataset) return this.live?.setPipeline(dataset)
      this.trace = undefined
      void this.stop()
    })
    service.workspace.onViewsLeft(() => {
      const message = 'The run in Tune stopped with the window.\nStart it again. Saved results are under Runs.'
      if (this.current) service.notify({ tone: 'warning', message })
    })
  }

  async stop(): Promise<void> {
    this.current?.controller.abort()
    await this.current?.ended
  }

  setGoal(goal: TuneGoal): void {
    this.goal = liveGoal(goal)
    this.live?.setGoal(this.goal)
  }

  runLive(goal: TuneGoal, context: CallContext<LiveUpdate>): Promise<void> {
    this.goal = liveGoal(goal)
    return this.alone(context.signal, async (signal) => {
      const { workspace, openLoader } = this.service
      const dataset = workspace.current()
      const origin = { dataset: dataset.config.dataset.path, split: dataset.split }
      let points: LivePoint[] = []
      let openSplit = dataset.split
      let latest: Assessment | undefined
      const keepSetting = async (): Promise<void> => {
        const record = latest && liveRecord(origin, latest, points)
        latest = undefined
        points = []
        if (record) await this.keep(record)
      }
      const live = new LiveRun(
        dataset,
        this.goal ?? liveGoal(goal),
        ({ config, split }, options) => {
          openSplit = split
          return openLoader({ source: dataset.source, split, config }, options)
        },
        (update) => {
          if (update.mark) void keepSetting()
          if (update.point) points.push(update.point)
          if (update.assessment) {
            latest = update.assessment
            origin.split = openSplit
          }
          context.onProgress(update)
        },
      )
      this.live = live
      this.trace = live.trace
      try {
        await live.run(signal)
      } finally {
        this.live = undefined
        await keepSetting()
      }
    })
  }

  search(
    request: SearchRequest,
    goal: TuneGoal,
    chosenPython: () => Promise<string | undefined>,
    context: CallContext<SearchProgress>,
  ): Promise<TuneResult> {
    return this.alone(context.signal, async (signal) => {
      const { workspace, consent, openLoader } = this.service
      const { config, source, split } = workspace.current()
      const open: Target['open'] = (changed, options) => openLoader({ source, split, config: changed }, options)
      const target = { config, source, split, open }
      const { ranks, budgetSeconds } = goal
      const options = { ...liveGoal(goal), ranks, budgetSeconds, signal, onProgress: context.onProgress }
      // A choice made for one split would be applied to another.
      const unsubscribe = workspace.onChange((dataset) => void (dataset?.split !== split && this.stop()))
      try {
        await consent.require(config, signal)
        const python = await chosenPython()
        const run = { auto: autoTune, devices: compareDevices, pytorch: tunePyTorch }
        const result = await (source.code && request.kind === 'pytorch'
          ? tuneOwnLoader(source.code, { ...options, ...request })
          : request.kind === 'sweep'
            ? sweepGrid(target, { ...options, ...request })
            : run[request.kind](target, { ...options, ...request, ...{ python } }))
        await this.keep(...searchRecords({ dataset: config.dataset.path, split }, request.kind, options.stepMs, result))
        return result
      } finally {
        unsubscribe()
      }
    })
  }

  async writeTrace(file: string): Promise<void> {
    const { trace } = this
    if (!trace) throw new BatchscopeError('USAGE', 'There is no run to save.\nStart one first.')
    await this.service.workspace.refuseInsideDataset(file)
    await writeAtomically(file, await trace.encode())
  }

  private keep(...records: RunRecord[]): Promise<void> {
    return this.history.update((runs) => withRecords(runs, ...records))
  }

  private alone<Result>(cancelled: AbortSignal, job: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const controller = new AbortController()
    const signal = AbortSignal.any([cancelled, controller.signal])
    const result = this.stop().then(() => (signal.aborted ? Promise.reject(abortedError()) : job(signal)))
    const ended = Promise.allSettled([result]).then(() => {
      if (this.current?.controller === controller) this.current = undefined
    })
    this.current = { controller, ended }
    return result
  }
}
