import type { z } from 'zod'
import type { SerialisedError } from '../../errors/errors.js'
import type { WorkOptions } from '../../runtime/task.js'

/** One entry of a call table. Only `input` exists at run time: the other two carry types. */
export interface Call<Input extends z.ZodType = z.ZodType, Output = unknown, Update = unknown> {
  input: Input
  output?: Output
  update?: Update
}

export type CallTable = Record<string, Call>

/** Declares a call: `takes(z.strictObject({ … })).returns<Result, Progress>()`. */
export function takes<Input extends z.ZodType>(
  input: Input,
): { returns<Output = void, Update = never>(): Call<Input, Output, Update> } {
  return { returns: () => ({ input }) }
}

export type OutputOf<Entry> = Entry extends Call<z.ZodType, infer Output> ? Output : never
export type UpdateOf<Entry> = Entry extends Call<z.ZodType, unknown, infer Update> ? Update : never

export type ArgumentsOf<Entry extends Call> =
  undefined extends z.input<Entry['input']>
    ? [input?: z.input<Entry['input']>, options?: WorkOptions<UpdateOf<Entry>>]
    : [input: z.input<Entry['input']>, options?: WorkOptions<UpdateOf<Entry>>]

/**
 * Makes a call, and rejects with a `BatchscopeError`. Calls start in the order that they were made.
 * Aborting tells the handler, which decides the outcome: most reject with ABORTED, and a scan returns what it has.
 */
export type Caller<Table extends CallTable> = <Name extends keyof Table & string>(
  name: Name,
  ...rest: ArgumentsOf<Table[Name]>
) => Promise<OutputOf<Table[Name]>>

/** A caller as a transport sees it. */
export type UntypedCaller = (name: string, input?: unknown, options?: WorkOptions<unknown>) => Promise<unknown>

export type CallContext<Update> = Required<WorkOptions<Update>>

export type Handlers<Table extends CallTable> = {
  [Name in keyof Table]: (
    input: z.output<Table[Name]['input']>,
    context: CallContext<UpdateOf<Table[Name]>>,
  ) => OutputOf<Table[Name]> | Promise<OutputOf<Table[Name]>>
}

/** How a call ended, in the form that crosses to another process. */
export type Reply = { result: unknown } | { error: SerialisedError }
