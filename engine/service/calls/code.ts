import { z } from 'zod'
import type { WatchedStep } from '../../tune/own/watched.js'
import type { SampleCell } from './batches.js'
import { takes } from './call.js'

/** One sample as a transform left it. */
export interface ShownStep {
  /** Null for what the first transform was given. */
  name: string | null
  cells: SampleCell[]
}

const count = z.int().min(0)

/** For the user's own Python. */
export const codeCalls = {
  'batches.steps': takes(z.strictObject({ index: count, epoch: count, side: z.int().min(16).max(768) })).returns<
    ShownStep[]
  >(),
  /** From the latest watched run of the loader that is open. */
  'tune.watchedStep': takes(z.undefined()).returns<WatchedStep | null>(),
}
