import type { LentBatch, BatchLoader } from '../../loader/types.js'
import { usableCores } from '../../runtime/machine/cores.js'
import { machineMemory } from '../../runtime/memory.js'
import { fullCacheBytes } from '../memory.js'
import { Stretch, takeSnapshot, type Snapshot } from './stretch.js'
import type { Assessment, Summary } from './types.js'
import { judge } from './verdict.js'

/** A wait is a stall once it has lasted this long, and several times as long as waits do. */
export const STALL_MS = 3000

/** With no workers, loading shares the consumer's thread. It then delays steps without showing as a wait. */
function withStolenTime(phase: Summary, stepMs: number): Summary {
  return { ...phase, waitShare: Math.max(phase.waitShare, 1 - (phase.batches * stepMs) / (1000 * phase.seconds)) }
}

/**
 * Follows a loader, and keeps its warm-up, its first epoch and its steady state apart.
 * A phase runs from one arrival to another, so that it holds as many steps as batches.
 */
export class Monitor {
  private readonly cores = usableCores()
  private readonly opened: Snapshot
  private readonly firstEpochNumber: number
  private whole: Stretch
  private phase?: Stretch
  private warmUpSeconds: number | null = null
  private firstEpoch: Summary | null = null
  private inFirstEpoch = true
  private firstEpochCounts = true
  private askedAt?: number

  constructor(private readonly loader: BatchLoader) {
    this.opened = takeSnapshot(loader)
    this.firstEpochNumber = loader.epoch
    this.whole = new Stretch(this.opened)
    this.askedAt = this.opened.atMs
  }

  /** Call as each batch arrives. */
  arrived(batch: LentBatch): void {
    this.askedAt = undefined
    this.whole.add(batch)
    if (this.phase) this.phase.add(batch)
    else {
      this.phase = new Stretch(takeSnapshot(this.loader))
      this.warmUpSeconds ??= (this.phase.from.atMs - this.opened.atMs) / 1000
    }
    // A new batch size can end the epoch without its last batch.
    if (!this.inFirstEpoch || (batch.number < this.loader.length - 1 && batch.epoch === this.firstEpochNumber)) return
    const now = takeSnapshot(this.loader)
    this.firstEpoch = this.phase.batches > 0 ? this.phase.summarise(now) : null
    this.phase = new Stretch(now)
    this.inFirstEpoch = false
    this.firstEpochCounts = true
  }

  /** Call as each step ends. */
  asked(): void {
    this.askedAt = performance.now()
  }

  /** How long the consumer has waited for the batch that is due. */
  waitingMs(nowMs: number): number {
    return Math.max(0, nowMs - (this.askedAt ?? nowMs))
  }

  /** After a change of settings, what was measured before it no longer counts. */
  restart(): void {
    this.whole = new Stretch(takeSnapshot(this.loader))
    this.phase = undefined
    this.firstEpochCounts = false
  }

  /** The verdict on the latest phase, and the figures behind it. Undefined until there is something to judge. */
  assess(stepMs: number, memoryBudget: number, now = takeSnapshot(this.loader)): Assessment | undefined {
    const waitingMs = this.waitingMs(now.atMs)
    const stalled = waitingMs >= Math.max(STALL_MS, 3 * this.whole.summarise(now).waitMedianMs)
    const { phase, inFirstEpoch } = this
    const current = phase && (phase.batches > 0 || stalled) ? phase.summarise(now, waitingMs) : null
    const [firstEpoch, steady] = (inFirstEpoch ? [current, null] : [this.firstEpoch, current]).map((each) =>
      each && this.loader.settings.workers === 0 ? withStolenTime(each, stepMs) : each,
    )
    if (this.whole.batches === 0 && !stalled) return undefined
    const phases = { warmUpSeconds: this.warmUpSeconds, firstEpoch, steady }
    const latest = steady ?? (inFirstEpoch || this.firstEpochCounts ? firstEpoch : null)
    const summary = latest ?? this.whole.summarise(now, waitingMs)
    const verdict = judge(summary, {
      settings: this.loader.settings,
      stepMs,
      cores: this.cores,
      memoryBudget,
      machineBytes: machineMemory(),
      loaderBytes: this.loader.estimateMemory(),
      fullCacheBytes: fullCacheBytes(this.loader),
      keptSamples: this.loader.keptSamples,
      firstEpoch: !phases.steady,
      stalledMs: stalled ? waitingMs : undefined,
    })
    const { batchSize, workers, prefetch, cache, collate } = this.loader.settings
    return {
      phases,
      summary,
      verdict,
      stepMs,
      settings: { batchSize, workers, prefetch, cache, device: collate.device },
    }
  }
}
