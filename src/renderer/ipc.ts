import type { z } from 'zod'
import { abortedError, reviveError } from '../../engine/errors/errors.js'
import type { OutputOf, UpdateOf } from '../../engine/service/calls/call.js'
import type { CallName, Calls } from '../../engine/service/contract.js'
import type { Bridge } from '../preload/messages.js'

declare global {
  interface Window {
    batchscope: Bridge
  }
}

export interface CallOptions<Update> {
  signal?: AbortSignal
  onProgress?: (update: Update) => void
}

type InputOf<Name extends CallName> = z.input<Calls[Name]['input']>
type Arguments<Name extends CallName> =
  undefined extends InputOf<Name>
    ? [input?: InputOf<Name>, options?: CallOptions<UpdateOf<Calls[Name]>>]
    : [input: InputOf<Name>, options?: CallOptions<UpdateOf<Calls[Name]>>]

const followers = new Map<number, (update: unknown) => void>()
let lastId = 0

window.batchscope.listen((event) => {
  if (event.kind === 'update') followers.get(event.id)?.(event.update)
})

/**
 * Calls the main process, and rejects with its `BatchscopeError`.
 * Aborting tells the handler, which decides the outcome: most reject with ABORTED, and a scan returns what it has.
 */
export async function call<Name extends CallName>(
  name: Name,
  ...rest: Arguments<Name>
): Promise<OutputOf<Calls[Name]>> {
  const [input, { signal, onProgress } = {}] = rest as [unknown, CallOptions<unknown>?]
  if (signal?.aborted) throw abortedError()
  const id = ++lastId
  const cancel = (): void => window.batchscope.cancel(id)
  if (onProgress) followers.set(id, onProgress)
  signal?.addEventListener('abort', cancel)
  try {
    const reply = await window.batchscope.call(id, name, input)
    if ('error' in reply) throw reviveError(reply.error)
    return reply.result as OutputOf<Calls[Name]>
  } finally {
    followers.delete(id)
    signal?.removeEventListener('abort', cancel)
  }
}
