import type { browseCalls } from '../../preload/calls/browse.js'
import type { AppContext } from '../context.js'
import type { Handlers } from '../ipc.js'

export function browseHandlers(_app: AppContext): Handlers<typeof browseCalls> {
  return {}
}
