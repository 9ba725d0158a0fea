import { createTotals, readTally, type Tally } from './workers/tally.js'

/** Times the stretches in which some batch waits for its data, and none is being built. */
class NetworkWait {
  private readonly counts = { held: 0, building: 0 }
  private totalMs = 0
  private countedAt = 0

  get ms(): number {
    const now = performance.now()
    if (this.counts.held > 0 && this.counts.building === 0) this.totalMs += now - this.countedAt
    this.countedAt = now
    return this.totalMs
  }

  async during<T>(phase: 'held' | 'building', work: Promise<T>): Promise<T> {
    this.count(phase, 1)
    return work.finally(() => this.count(phase, -1))
  }

  private count(phase: 'held' | 'building', change: number): void {
    this.totalMs = this.ms
    this.counts[phase] += change
  }
}

/** A loader's running totals. `LoaderMetrics` says how to read each. */
export class Meter {
  readonly openedAt = performance.now()
  readonly totals = createTotals()
  readonly network = new NetworkWait()
  /** By the thread that owns the loader. */
  collateMs = 0
  processed = 0
  samples = 0
  batches = 0
  consumerWaitMs = 0

  get tally(): Tally {
    const tally = readTally(this.totals)
    tally.stageMs.collate += this.collateMs
    return tally
  }
}
