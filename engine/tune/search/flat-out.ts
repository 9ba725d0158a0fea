import type { BatchLoader } from '../../loader/types.js'
import { consumeEpoch } from '../measure/consume.js'
import { Pacer } from '../measure/pacer.js'
import { Stretch, takeSnapshot } from '../measure/stretch.js'
import type { Summary } from '../measure/types.js'
import { allSkippedError } from '../run.js'

export interface FlatOutRun {
  summary: Summary
  intervalsMs: number[]
}

export interface FlatOutOptions {
  warmUpMs: number
  /** The warm-up instead, where batches come faster than one a millisecond. */
  fastWarmUpMs?: number
  windowMs: number
  signal?: AbortSignal
  /** Called now and then, and may throw to end the run. */
  check?: () => void
}

const CHECK_EVERY_MS = 25

/** Takes batches as fast as they come, and measures from one arrival to another once the queue has drained. */
export async function runFlatOut(loader: BatchLoader, options: FlatOutOptions): Promise<FlatOutRun> {
  const { warmUpMs, fastWarmUpMs = warmUpMs, windowMs, signal, check } = options
  const { prefetch } = loader.settings
  const intervalsMs: number[] = []
  let taken = 0
  let firstAt = 0
  let lastAt = 0
  let checkedAt = 0
  let stretch: Stretch | undefined
  let run: FlatOutRun | undefined
  let position = loader.state()
  while (!run) {
    const takenBefore = taken
    await consumeEpoch(loader, {
      pacer: new Pacer(0),
      signal,
      onBatch(batch) {
        const now = performance.now()
        if (taken++ === 0 || (!stretch && loader.metrics().startingWorkers > 0)) firstAt = now
        if (now - checkedAt > CHECK_EVERY_MS) {
          checkedAt = now
          check?.()
        }
        // Ending on an empty queue keeps batches that finish in bursts from skewing a short window.
        const drained = batch.queueDepth === 0
        if (stretch) {
          stretch.add(batch)
          intervalsMs.push(now - lastAt)
          const elapsedMs = now - stretch.from.atMs
          const enough = stretch.batches >= Math.max(4, prefetch) && elapsedMs >= windowMs * (drained ? 1 : 1.2)
          if (enough || (elapsedMs >= 4 * windowMs && drained)) {
            run = { summary: stretch.summarise(takeSnapshot(loader)), intervalsMs }
            position = loader.state()
          }
        } else if (now - firstAt >= (taken > warmUpMs ? fastWarmUpMs : warmUpMs) && (drained || taken > 2 * prefetch)) {
          stretch = new Stretch(takeSnapshot(loader))
        }
        lastAt = now
        return !run
      },
    })
    if (taken === takenBefore && position.batch === 0) throw allSkippedError()
    if (!run) position = loader.state()
  }
  // The next trial goes on from here: reading the same files again would time the operating system's cache.
  loader.loadState(position)
  return run
}
