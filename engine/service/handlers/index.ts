import type { Calls } from '../contract.js'
import type { AppContext } from '../context.js'
import type { Handlers } from '../../../src/main/ipc.js'
import { batchesHandlers } from './batches.js'
import { browseHandlers } from './browse.js'
import { exportHandlers } from './export.js'
import { healthHandlers } from './health.js'
import { tuneHandlers } from './tune.js'
import { workspaceHandlers } from './workspace.js'

export function allHandlers(app: AppContext): Handlers<Calls> {
  return {
    ...workspaceHandlers(app),
    ...browseHandlers(app),
    ...healthHandlers(app),
    ...batchesHandlers(app),
    ...tuneHandlers(app),
    ...exportHandlers(app),
  }
}
