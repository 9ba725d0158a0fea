import { setTimeout } from 'node:timers/promises'
import type { BatchLoader } from '../engine/loader/types.js'

/** Takes one epoch. It tells `took` of each batch, and awaits what that returns before it asks for the next. */
export type Epoch = (took: (size: number) => Promise<void> | undefined) => Promise<void>

/** A loop over epoch after epoch, which stands still between its turns so that another loader can have the machine. */
export class LoopInTurns {
  private readonly failed: Promise<never>
  private resume?: () => void
  private goesOn?: (size: number) => boolean

  constructor(
    private readonly loader: BatchLoader,
    epoch: Epoch,
  ) {
    const pause = (): Promise<void> => new Promise((resolve) => (this.resume = resolve))
    const loop = async (): Promise<never> => {
      await pause()
      for (;;) await epoch((size) => (this.goesOn!(size) ? undefined : pause()))
    }
    this.failed = loop()
  }

  /** The milliseconds that a sample takes over `batches`, which follow those that were built during the pause. */
  async turn(batches: number): Promise<number> {
    let taken = -this.loader.settings.prefetch - Math.ceil(batches / 5)
    let [samples, startMs] = [0, 0]
    const timed = new Promise<number>((resolve) => {
      this.goesOn = (size) => {
        if (++taken > 0) samples += size
        if (taken === 0) startMs = performance.now()
        if (taken === batches) resolve((performance.now() - startMs) / samples)
        return taken < batches
      }
    })
    this.resume!()
    const sampleMs = await Promise.race([timed, this.failed])
    do await setTimeout(1)
    while (this.isBuilding)
    return sampleMs
  }

  private get isBuilding(): boolean {
    const { inFlight, queueDepth } = this.loader.metrics()
    return queueDepth < inFlight
  }
}

export interface Race {
  /** The first loop's rate over the second's, from the total time of each, and the standard error of that. */
  ratio: number
  error: number
  samplesPerSecond: number[]
  pairs: number
}

function summarise([ours, theirs]: number[][]): Race {
  const pairs = ours.length
  const [ourMs, theirMs] = [ours, theirs].map((times) => times.reduce((sum, ms) => sum + ms) / pairs)
  const ratio = theirMs / ourMs
  const squares = ours.reduce((sum, ms, pair) => sum + (theirs[pair] - ratio * ms) ** 2, 0)
  const error = Math.sqrt(squares / (pairs - 1) / pairs) / ourMs
  return { ratio, error, samplesPerSecond: [1000 / ourMs, 1000 / theirMs], pairs }
}

/**
 * Gives two loops turns of about `batches`, which should be too short for the machine's speed to drift. It goes on for
 * a third of `seconds`, and for the rest of them while the ratio is within three standard errors of `target`.
 */
export async function race(loops: LoopInTurns[], batches: number, target: number, seconds: number): Promise<Race> {
  const times: number[][] = [[], []]
  const startMs = performance.now()
  for (let pair = 0; ; pair++) {
    // Turns of one length could fall in step with the epochs, and always miss their ends.
    const length = Math.ceil(batches * (0.8 + (pair % 5) / 10))
    for (const side of pair % 2 ? [1, 0] : [0, 1]) times[side].push(await loops[side].turn(length))
    const used = (performance.now() - startMs) / 1000 / seconds
    if (pair === 0 || used < 1 / 3) continue
    const result = summarise(times)
    if (used >= 1 || Math.abs(result.ratio - target) > 3 * result.error) return result
  }
}
