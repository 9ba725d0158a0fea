import type { batchesCalls } from '../../preload/calls/batches.js'
import type { AppContext } from '../context.js'
import type { Handlers } from '../ipc.js'

export function batchesHandlers(_app: AppContext): Handlers<typeof batchesCalls> {
  return {}
}
