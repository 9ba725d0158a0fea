import type { z } from 'zod'
import { abortedError, BatchscopeError, toBatchscopeError } from '../errors/errors.js'
import type { CallContext, CallTable, Handlers, UntypedCaller } from './calls/call.js'

export function refusal(reason: string): BatchscopeError {
  return new BatchscopeError(
    'USAGE',
    `Batchscope refused a message: ${reason}\nReload the window, and check that both ends are of one version.`,
  )
}

export function validated<Output>(schema: z.ZodType<Output>, value: unknown): Output {
  const parsed = schema.safeParse(value)
  if (parsed.success) return parsed.data
  const [{ path, message }] = parsed.error.issues
  throw refusal(`${path.join('.') || 'input'}: ${message}.`)
}

/** Checks each call against `table`, and starts its handler at once, so that the next call meets its effects. */
export function dispatcher<Table extends CallTable>(table: Table, handlers: Handlers<Table>): UntypedCaller {
  return async (name, input, { signal = new AbortController().signal, onProgress = () => undefined } = {}) => {
    if (!Object.hasOwn(table, name)) throw refusal(`there is no call named "${name}".`)
    if (signal.aborted) throw abortedError()
    const handler = handlers[name] as (input: unknown, context: CallContext<unknown>) => unknown
    try {
      return await handler(validated(table[name].input, input), { signal, onProgress })
    } catch (error) {
      throw toBatchscopeError(error)
    }
  }
}
