import type { LentBatch, BatchLoader } from '../../loader/types.js'
import { usableCores } from '../../runtime/machine/cores.js'
import { machineMemory } from '../../runtime/memory.js'
import { fullCacheBytes } from '../memory.js'
import { Stretch, takeSnapshot, type Snapshot } from './stretch.js'
import type { Assessment, Summary } from './types.js'
import { judge } from './verdict.js'

/** With no workers, loading shares the consumer's thread. It then delays steps without showing as a wait. */
function withStolenTime(phase: Summary, stepMs: number): Summary {
  return { ...phase, waitShare: Math.max(phase.waitShare, 1 - (phase.batches * stepMs) / (1000 * phase.seconds)) }
}

/** Follows a loader, and keeps its warm-up, its first epoch and its steady state apart. */
export class Monitor {
  private readonly cores = usableCores()
  private readonly opened: Snapshot
  private whole: Stretch
  private phase?: Stretch
  private warmUpSeconds: number | null = null
  private firstEpoch: Summary | null = null
  private inFirstEpoch = true

  constructor(private readonly loader: BatchLoader) {
    this.opened = takeSnapshot(loader)
    this.whole = new Stretch(this.opened)
  }

  /** Call as each batch arrives. */
  arrived(batch: LentBatch): void {
    this.whole.add(batch)
    if (this.phase) return this.phase.add(batch)
    const now = takeSnapshot(this.loader)
    this.warmUpSeconds ??= (now.atMs - this.opened.atMs) / 1000
    this.phase = new Stretch(now)
  }

  /** Call as the last batch of an epoch arrives, after `arrived`. Phases thus hold as many steps as batches. */
  epochDelivered(): void {
    if (!this.inFirstEpoch) return
    const now = takeSnapshot(this.loader)
    if (this.phase?.batches) this.firstEpoch = this.phase.summarise(now)
    this.phase = new Stretch(now)
    this.inFirstEpoch = false
  }

  /** After a change of settings, what was measured before it no longer counts. */
  restart(): void {
    this.whole = new Stretch(takeSnapshot(this.loader))
    this.phase = undefined
  }

  /** The verdict on the latest phase, and the figures behind it. Undefined until a batch has arrived. */
  assess(stepMs: number, memoryBudget: number, now = takeSnapshot(this.loader)): Assessment | undefined {
    if (this.whole.batches === 0) return undefined
    const current = this.phase?.batches ? this.phase.summarise(now) : null
    const [firstEpoch, steady] = (this.inFirstEpoch ? [current, null] : [this.firstEpoch, current]).map((phase) =>
      phase && this.loader.settings.workers === 0 ? withStolenTime(phase, stepMs) : phase,
    )
    const phases = { warmUpSeconds: this.warmUpSeconds, firstEpoch, steady }
    const summary = steady ?? firstEpoch ?? this.whole.summarise(now)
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
