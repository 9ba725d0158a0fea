import { STAGES } from '../errors/errors.js'
import { emptyTally, type Tally } from './workers/protocol.js'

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
export class Meter implements Tally {
  readonly openedAt = performance.now()
  readonly stageMs = emptyTally().stageMs
  readonly network = new NetworkWait()
  bytesRead = 0
  bytesDecoded = 0
  reads = 0
  cacheHits = 0
  processed = 0
  samples = 0
  batches = 0
  consumerWaitMs = 0

  add(tally: Tally): void {
    for (const stage of STAGES) this.stageMs[stage] += tally.stageMs[stage]
    this.bytesRead += tally.bytesRead
    this.bytesDecoded += tally.bytesDecoded
    this.reads += tally.reads
    this.cacheHits += tally.cacheHits
  }
}
