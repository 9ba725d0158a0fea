import { abortedError, reviveError } from '../../errors/errors.js'
import type { Reply, UntypedCaller } from './call.js'

/** The way to a process that answers calls. */
export interface Line {
  call(id: number, name: string, input: unknown): Promise<Reply>
  cancel(id: number): void
}

/** Numbers calls, so that `line` can cancel them and `update` can find who follows them. */
export function remoteCaller(line: Line): { call: UntypedCaller; update: (id: number, update: unknown) => void } {
  const followers = new Map<number, (update: unknown) => void>()
  let lastId = 0
  return {
    update: (id, update) => followers.get(id)?.(update),
    async call(name, input, { signal, onProgress } = {}) {
      if (signal?.aborted) throw abortedError()
      const id = ++lastId
      const cancel = (): void => line.cancel(id)
      if (onProgress) followers.set(id, onProgress)
      signal?.addEventListener('abort', cancel)
      try {
        const reply = await line.call(id, name, input)
        if ('error' in reply) throw reviveError(reply.error)
        return reply.result
      } finally {
        followers.delete(id)
        signal?.removeEventListener('abort', cancel)
      }
    },
  }
}
