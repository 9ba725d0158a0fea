import { STAGES, type Stage } from '../../errors/errors.js'
import { Status, type Report } from './protocol.js'
import { addSpan } from './spans.js'
import { addTally, emptyTally, type Totals } from './tally.js'

const { timeOrigin } = performance

/** Charges a worker's time to the stage in progress, and shows that stage in its shared status. */
export class Stopwatch {
  stage: Stage = 'read'
  /** What has not gone into the totals yet. */
  tally = emptyTally()
  private since = 0
  private index = 0
  private report?: Report

  constructor(private readonly status: Int32Array) {}

  start(report: Report, position: number, index: number, stage: Stage): void {
    this.report = report
    this.index = index
    this.stage = stage
    this.status[Status.position] = position
    this.status[Status.stage] = STAGES.indexOf(stage)
    Atomics.add(this.status, Status.pulse, 1)
    this.since = performance.now()
  }

  enter(stage: Stage): void {
    if (stage === this.stage) return
    this.stop()
    this.stage = stage
    this.status[Status.stage] = STAGES.indexOf(stage)
  }

  stop(): void {
    const { stage, since, index } = this
    const report = this.report!
    const durationMs = (this.since = performance.now()) - since
    this.tally.stageMs[stage] += durationMs
    if (report.spans) addSpan(report.spans, { stage, index, durationMs, startMs: timeOrigin + since })
  }

  moveTallyTo(totals: Totals): void {
    addTally(totals, this.tally)
    this.tally = emptyTally()
  }
}
