import type { tuneCalls } from '../../preload/calls/tune.js'
import type { AppContext } from '../context.js'
import type { Handlers } from '../ipc.js'

export function tuneHandlers(_app: AppContext): Handlers<typeof tuneCalls> {
  return {}
}
