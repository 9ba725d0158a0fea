import { randomUUID } from 'node:crypto'
import { BroadcastChannel } from 'node:worker_threads'
import { abortedError, reviveError, type SerialisedError } from '../errors/errors.js'
import type { HostAddress, HostCalls } from './types.js'

export interface HostQuestion {
  /** The name of a channel that serves this question alone. */
  replyTo: string
  request: { call: keyof HostCalls; index?: number; most?: number }
}

export type HostAnswer = { result: unknown } | { error: SerialisedError }

/** Asks a `CodeHost` from any thread. */
export async function askHost<Call extends keyof HostCalls>(
  { channel, closed }: HostAddress,
  call: Call,
  input: HostCalls[Call]['input'],
): Promise<HostCalls[Call]['output']> {
  if (Atomics.load(closed, 0) === 1) throw abortedError()
  const replyTo = randomUUID()
  const [questions, answers] = [new BroadcastChannel(channel), new BroadcastChannel(replyTo)]
  const answered = new Promise<HostAnswer>((resolve) => {
    answers.onmessage = (event) => resolve((event as { data: HostAnswer }).data)
  })
  questions.postMessage({ replyTo, request: { call, ...input } } satisfies HostQuestion)
  questions.close()
  const answer = await answered
  answers.close()
  if ('error' in answer) throw reviveError(answer.error)
  return answer.result as HostCalls[Call]['output']
}
