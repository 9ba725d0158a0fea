import { ipcMain, type IpcMainEvent, type IpcMainInvokeEvent } from 'electron'
import { z } from 'zod'
import {
  dispatcher,
  refusal,
  RunningCalls,
  serialiseError,
  validated,
  viewCalls,
  type Reply,
  type UntypedCaller,
} from '../../engine/service/index.js'
import { desktopCalls } from '../preload/calls.js'
import { CHANNELS } from '../preload/messages.js'
import type { Desktop } from './context.js'
import { desktopHandlers } from './desktop.js'

const envelope = z.strictObject({ id: z.int(), name: z.string(), input: z.unknown() })

/** The only door from the page into the main process, and through it to the service. */
export function serveCalls(desktop: Desktop): void {
  const { window, service } = desktop
  const answerHere = dispatcher(desktopCalls, desktopHandlers(desktop))
  const running = new RunningCalls((id, update) => window.send({ kind: 'update', id, update }))

  async function answer(event: IpcMainInvokeEvent, message: unknown): Promise<Reply> {
    if (!window.owns(event.senderFrame)) throw refusal('it did not come from the main window.')
    const { id, name, input } = validated(envelope, message)
    const call = Object.hasOwn(viewCalls, name) ? (service.call as UntypedCaller) : answerHere
    return running.answer(id, (context) => call(name, input, context))
  }

  ipcMain.handle(CHANNELS.call, (event, message: unknown) =>
    answer(event, message).catch((error: unknown): Reply => ({ error: serialiseError(error) })),
  )
  ipcMain.on(CHANNELS.cancel, (event: IpcMainEvent, id: unknown) => {
    if (window.owns(event.senderFrame)) running.cancel(id)
  })
  window.onPageGone(() => {
    // First, so that the service still sees the work that is about to be cancelled.
    window.report(service.call('workspace.leaveViews'))
    running.cancelAll()
  })
}
