import type { healthCalls } from '../../preload/calls/health.js'
import type { AppContext } from '../context.js'
import type { Handlers } from '../ipc.js'

export function healthHandlers(_app: AppContext): Handlers<typeof healthCalls> {
  return {}
}
