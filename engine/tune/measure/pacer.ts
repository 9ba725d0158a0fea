import { setImmediate, setTimeout } from 'node:timers/promises'

export interface Clock {
  now(): number
  sleep(ms: number, signal?: AbortSignal): Promise<unknown>
}

const realClock: Clock = {
  now: () => performance.now(),
  sleep: (ms, signal) => (ms > 0 ? setTimeout(ms, undefined, { signal }) : setImmediate()),
}

/** Timers are late by a millisecond, or by 15 on Windows. Lateness past this is a stall, and is not made up. */
const MOST_OWED_MS = 20
const YIELD_EVERY_MS = 8

/** Stands in for a training step. It sleeps, and takes a late timer off the next step, so that the mean is exact. */
export class Pacer {
  private oversleptMs = 0
  private yieldedAt: number

  constructor(
    public stepMs: number,
    private readonly clock = realClock,
  ) {
    this.yieldedAt = clock.now()
  }

  /** Flat out there is mostly nothing to await, and then it gives nothing. */
  step(signal?: AbortSignal): Promise<void> | undefined {
    const start = this.clock.now()
    const dueMs = this.stepMs - this.oversleptMs
    // Batches that are always ready would otherwise keep timers, signals and IPC from ever running.
    if (dueMs > 0 || start - this.yieldedAt > YIELD_EVERY_MS) return this.sleep(start, dueMs, signal)
    this.owe(-dueMs)
    return undefined
  }

  private async sleep(start: number, dueMs: number, signal?: AbortSignal): Promise<void> {
    await this.clock.sleep(Math.ceil(dueMs), signal)
    this.yieldedAt = this.clock.now()
    this.owe(this.yieldedAt - start - dueMs)
  }

  private owe(lateMs: number): void {
    this.oversleptMs = this.stepMs > 0 ? Math.min(MOST_OWED_MS, lateMs) : 0
  }
}
