import type { Handlers } from '../calls/call.js'
import type { Calls } from '../contract.js'
import type { ServiceContext } from '../context.js'
import { batchesHandlers } from './batches.js'
import { browseHandlers } from './browse.js'
import { exportHandlers } from './export.js'
import { healthHandlers } from './health.js'
import { machineHandlers } from './machine.js'
import { questionHandlers } from './question.js'
import { tuneHandlers } from './tune.js'
import { watchHandlers } from './watch.js'
import { workspaceHandlers } from './workspace.js'

export function allHandlers(context: ServiceContext): Handlers<Calls> {
  return {
    ...workspaceHandlers(context),
    ...questionHandlers(context),
    ...browseHandlers(context),
    ...healthHandlers(context),
    ...batchesHandlers(context),
    ...tuneHandlers(context),
    ...exportHandlers(context),
    ...watchHandlers(context),
    ...machineHandlers(context),
  }
}
