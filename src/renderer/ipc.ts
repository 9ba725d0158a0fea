import type { Caller } from '../../engine/service/calls/call.js'
import { remoteCaller } from '../../engine/service/calls/remote.js'
import type { PageCalls } from '../preload/calls.js'
import type { Bridge } from '../preload/messages.js'

declare global {
  interface Window {
    batchscope: Bridge
  }
}

const remote = remoteCaller(window.batchscope)

window.batchscope.listen((event) => {
  if (event.kind === 'update') remote.update(event.id, event.update)
})

/** Calls the main process, which passes most calls on to the service. */
export const call = remote.call as Caller<PageCalls>
