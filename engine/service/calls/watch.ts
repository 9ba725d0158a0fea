import { z } from 'zod'
import type { Adoption } from '../../adopt/types.js'
import type { Progress } from '../../runtime/task.js'
import type { WatchReport } from '../../watch/report.js'
import { takes } from './call.js'
import { location } from './workspace.js'

/** Stands for the report file that was opened last, where a run's id is asked for. */
export const OPENED_REPORT = 'opened'

/** It names a file in our own folder, so it may hold no path. */
export const runId = z.string().regex(/^\w[\w.-]*$/)

export const adoptionRequest = z.strictObject({ run: runId, target: z.string().max(32_768) })

/** What adopting would run. A report may come from anyone, so the user sees all of this first. */
const adoptionPlan = z.strictObject({
  file: location,
  name: z.string(),
  /** Absent where one must be looked for. */
  python: location.optional(),
  cwd: location,
})

/** Which runs there are. */
export interface WatchedIndex {
  /** Newest first. */
  ids: string[]
  /** `count` rises each time that a report is opened. */
  opened?: { file: string; count: number }
}

export interface WatchedRun {
  id: string
  /** A run is `stopped` when it was killed before it could finish its report. */
  state: 'live' | 'finished' | 'stopped'
  /** The machine that it ran on, unless that is the engine's. */
  elsewhere?: string
  report: WatchReport
}

export const watchCalls = {
  /** Sends the index now and at each change, until it is aborted. */
  'watch.follow': takes(z.undefined()).returns<void, WatchedIndex>(),
  /** Likewise, one run. */
  'watch.show': takes(runId).returns<void, WatchedRun>(),
  'watch.runs': takes(z.undefined()).returns<{ id: string; title: string; startedAt: string }[]>(),
}

/** These run the user's code and write files, so the page may not make them. */
export const adoptCalls = {
  'watch.planAdoption': takes(adoptionRequest).returns<z.output<typeof adoptionPlan>>(),
  /** It overwrites only the files in `replace`. */
  'watch.writeAdoption': takes(
    z.strictObject({ plan: adoptionPlan, out: location, replace: z.array(location) }),
  ).returns<Adoption, Progress>(),
}
