import { STAGES } from '../errors/errors.js'
import { emptyTally, type Tally } from './workers/protocol.js'

/** A loader's running totals. `LoaderMetrics` says how to read each. */
export class Meter implements Tally {
  readonly openedAt = performance.now()
  readonly stageMs = emptyTally().stageMs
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
