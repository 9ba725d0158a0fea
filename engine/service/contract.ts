import { batchesCalls } from './calls/batches.js'
import { browseCalls } from './calls/browse.js'
import type { Caller, Handlers } from './calls/call.js'
import { codeCalls } from './calls/code.js'
import { exportCalls } from './calls/export.js'
import { healthCalls } from './calls/health.js'
import { questionCalls } from './calls/question.js'
import { trustedCalls } from './calls/trusted.js'
import { tuneCalls } from './calls/tune.js'
import { adoptCalls, watchCalls } from './calls/watch.js'
import { workspaceCalls } from './calls/workspace.js'

/** The calls that a client may pass on from a page that it does not trust. */
export const viewCalls = {
  ...workspaceCalls,
  ...questionCalls,
  ...browseCalls,
  ...healthCalls,
  ...batchesCalls,
  ...tuneCalls,
  ...codeCalls,
  ...exportCalls,
  ...watchCalls,
}

export const calls = { ...viewCalls, ...trustedCalls, ...adoptCalls }

export type Calls = typeof calls

/** The handlers of the calls whose names begin with `Group`. */
export type HandlersOf<Group extends string> = Pick<Handlers<Calls>, keyof Calls & `${Group}.${string}`>

/** The engine, in this process or in another. */
export interface Service {
  call: Caller<Calls>
  /** Cancels the calls that are running, and waits until threads have stopped and saves have reached the disk. */
  close(): Promise<void>
}
