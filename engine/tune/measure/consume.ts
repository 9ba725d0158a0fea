import { abortedError } from '../../errors/errors.js'
import type { LentBatch, BatchLoader } from '../../loader/types.js'
import type { Pacer } from './pacer.js'
import { wallClockMs, type Trace } from './trace.js'

export interface Consumer {
  pacer: Pick<Pacer, 'step'>
  trace?: Trace
  signal?: AbortSignal
  /** Returning false ends the epoch early. */
  onBatch(batch: LentBatch): boolean | void
  /** Called as a step ends, and the wait for the next batch begins. */
  onStepped?(): void
}

/** Takes one epoch's batches as a training loop would: each is held for one step. */
export async function consumeEpoch(loader: BatchLoader, consumer: Consumer): Promise<void> {
  const { pacer, trace, signal } = consumer
  // Closing is the only way to end a wait for a slow batch.
  const close = (): void => void loader.close().catch(() => undefined)
  signal?.throwIfAborted()
  signal?.addEventListener('abort', close)
  try {
    for await (const batch of loader.lend()) {
      try {
        const atMs = trace ? wallClockMs() : 0
        if (consumer.onBatch(batch) === false) break
        const step = pacer.step(signal)
        if (step) await step
        consumer.onStepped?.()
        trace?.addTake(batch, atMs)
      } finally {
        batch.release()
      }
    }
  } catch (error) {
    if (!signal?.aborted) throw error
  } finally {
    signal?.removeEventListener('abort', close)
  }
  if (signal?.aborted) throw abortedError()
}
