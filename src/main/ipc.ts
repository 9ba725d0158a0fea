import { ipcMain, type IpcMainEvent, type IpcMainInvokeEvent } from 'electron'
import { z } from 'zod'
import { BatchscopeError, serialiseError } from '../../engine/errors/errors.js'
import type { Call, OutputOf, UpdateOf } from '../../engine/service/calls/call.js'
import { calls, type CallName, type Calls } from '../../engine/service/contract.js'
import { CHANNELS, type Reply } from '../preload/messages.js'
import type { MainWindow } from './window.js'

/** Has the shape of the engine's `WorkOptions`, so it can be passed straight on. */
export interface CallContext<Update> {
  /** Aborts when the window cancels the call, reloads or crashes, and when the app quits. */
  signal: AbortSignal
  onProgress: (update: Update) => void
}

export type Handlers<Table extends Record<string, Call>> = {
  [Name in keyof Table]: (
    input: z.output<Table[Name]['input']>,
    context: CallContext<UpdateOf<Table[Name]>>,
  ) => OutputOf<Table[Name]> | Promise<OutputOf<Table[Name]>>
}

const envelope = z.strictObject({ id: z.int(), name: z.enum(Object.keys(calls) as CallName[]), input: z.unknown() })

function refusal(reason: string): BatchscopeError {
  return new BatchscopeError('USAGE', `The app refused a message: ${reason}\nReload the window from the View menu.`)
}

function validated<Output>(schema: z.ZodType<Output>, value: unknown): Output {
  const parsed = schema.safeParse(value)
  if (parsed.success) return parsed.data
  const [{ path, message }] = parsed.error.issues
  throw refusal(`${path.join('.') || 'input'}: ${message}.`)
}

/** The only door from the page into the main process. Returns a function that cancels all calls and waits for them. */
export function serveCalls(window: MainWindow, handlers: Handlers<Calls>): () => Promise<void> {
  const replies = new Set<Promise<Reply>>()
  const running = new Map<unknown, AbortController>()
  const cancelAll = (): void => {
    for (const controller of running.values()) controller.abort()
    running.clear()
  }

  async function answer(event: IpcMainInvokeEvent, message: unknown): Promise<unknown> {
    if (!window.owns(event.senderFrame)) throw refusal('it did not come from the main window.')
    const { id, name, input } = validated(envelope, message)
    const checked = validated<unknown>(calls[name].input, input)
    const handler = handlers[name] as (input: unknown, context: CallContext<unknown>) => unknown
    const controller = new AbortController()
    const { signal } = controller
    running.set(id, controller)
    try {
      return await handler(checked, {
        signal,
        onProgress(update) {
          if (running.get(id) === controller && !signal.aborted) window.send({ kind: 'update', id, update })
        },
      })
    } finally {
      if (running.get(id) === controller) running.delete(id)
    }
  }

  ipcMain.handle(CHANNELS.call, (event, message: unknown) => {
    const reply = answer(event, message).then(
      (result): Reply => ({ result }),
      (error: unknown): Reply => ({ error: serialiseError(error) }),
    )
    replies.add(reply)
    return reply.finally(() => replies.delete(reply))
  })
  ipcMain.on(CHANNELS.cancel, (event: IpcMainEvent, id: unknown) => {
    if (window.owns(event.senderFrame)) running.get(id)?.abort()
  })
  window.onPageGone(cancelAll)
  return async () => {
    cancelAll()
    // A file that is being written is finished, not cancelled.
    await Promise.all(replies)
  }
}
