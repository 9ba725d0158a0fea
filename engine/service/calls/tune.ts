import { z } from 'zod'
import type { RunRecord } from '../tune/history.js'
import type { LiveUpdate } from '../../tune/live/types.js'
import type { SearchProgress, TuneResult } from '../../tune/search/types.js'
import { takes } from './call.js'

/** What the user asks of the loader. It is kept across restarts. */
export const tuneGoalSchema = z.strictObject({
  flatOut: z.boolean(),
  stepMs: z.number().min(0.1).max(600_000),
  memoryGiB: z.number().min(0.1).max(65_536),
  ranks: z.int().min(1).max(256),
  budgetSeconds: z.int().min(1).max(86_400),
})
export type TuneGoal = z.output<typeof tuneGoalSchema>

const counts = (least: number, most: number): z.ZodArray<z.ZodInt> => z.array(z.int().min(least).max(most)).max(16)

const searchSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('auto'), batchSizes: counts(1, 2 ** 24) }),
  z.strictObject({ kind: z.literal('sweep'), workers: counts(0, 256).min(1), prefetch: counts(1, 1024).min(1) }),
  z.strictObject({ kind: z.literal('devices') }),
  z.strictObject({
    kind: z.literal('pytorch'),
    /** These two are for the user's own DataLoader. The second is the batch size that the step time was measured at. */
    batchSizes: counts(1, 2 ** 24).optional(),
    stepBatchSize: z.int().min(1).optional(),
  }),
])
export type SearchRequest = z.output<typeof searchSchema>

export interface PythonStatus {
  /** Whether the user chose it, and did not leave it to detection. */
  chosen: boolean
  executable?: string
  problem?: string
}

export const tuneCalls = {
  'tune.load': takes(z.undefined()).returns<{ goal: TuneGoal; usualGoal: TuneGoal; cores: number }>(),
  /** How many workers the split on view gets, on the service's machine, when its settings name no count. */
  'tune.defaultWorkers': takes(z.undefined()).returns<number>(),
  /** Also applies to a live run. */
  'tune.setGoal': takes(tuneGoalSchema).returns(),
  /** Runs until it is aborted. Starting a run or a search ends the one before it. */
  'tune.live': takes(tuneGoalSchema).returns<void, LiveUpdate>(),
  'tune.search': takes(z.strictObject({ goal: tuneGoalSchema, request: searchSchema })).returns<
    TuneResult,
    SearchProgress
  >(),
  'tune.findPython': takes(z.undefined()).returns<PythonStatus>(),
  'tune.runs': takes(z.undefined()).returns<RunRecord[]>(),
  'tune.deleteRun': takes(z.string()).returns(),
  /** Brings back a run that was deleted since the service started. */
  'tune.restoreRun': takes(z.string()).returns(),
}
