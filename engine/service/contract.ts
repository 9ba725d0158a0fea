import { batchesCalls } from './calls/batches.js'
import { browseCalls } from './calls/browse.js'
import { exportCalls } from './calls/export.js'
import { healthCalls } from './calls/health.js'
import { tuneCalls } from './calls/tune.js'
import { workspaceCalls } from './calls/workspace.js'

/** Everything that the window may ask of the main process. */
export const calls = {
  ...workspaceCalls,
  ...browseCalls,
  ...healthCalls,
  ...batchesCalls,
  ...tuneCalls,
  ...exportCalls,
}

export type Calls = typeof calls
export type CallName = keyof Calls
