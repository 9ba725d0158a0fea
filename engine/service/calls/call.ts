import type { z } from 'zod'

/** One entry of the IPC table. Only `input` exists at run time: the other two carry types. */
export interface Call<Input extends z.ZodType = z.ZodType, Output = unknown, Update = unknown> {
  input: Input
  output?: Output
  update?: Update
}

/** Declares a call: `takes(z.strictObject({ … })).returns<Result, Progress>()`. */
export function takes<Input extends z.ZodType>(
  input: Input,
): { returns<Output = void, Update = never>(): Call<Input, Output, Update> } {
  return { returns: () => ({ input }) }
}

export type OutputOf<Entry> = Entry extends Call<z.ZodType, infer Output> ? Output : never
export type UpdateOf<Entry> = Entry extends Call<z.ZodType, unknown, infer Update> ? Update : never
