import type { exportCalls } from '../../preload/calls/export.js'
import type { AppContext } from '../context.js'
import type { Handlers } from '../ipc.js'

export function exportHandlers(_app: AppContext): Handlers<typeof exportCalls> {
  return {}
}
