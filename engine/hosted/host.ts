import { randomUUID } from 'node:crypto'
import { BroadcastChannel } from 'node:worker_threads'
import { abortedError, BatchscopeError, serialiseError } from '../errors/errors.js'
import { sharedArray } from '../runtime/memory.js'
import type { WorkOptions } from '../runtime/task.js'
import { PythonChild, PythonCrash } from './child.js'
import type { HostAnswer, HostQuestion } from './client.js'
import type { HostAddress, PythonOptions } from './types.js'

const PATIENCE_SECONDS = 30
/** After this many in a row, the fault is not one sample's. */
const MOST_CRASHES = 3
/** A question may be on its way when the host closes, and must still be answered. */
const LINGER_MS = 10_000

/** A crash or a hang, as the fault of what was asked for. `faulthandler` has printed where Python was. */
function crashFault({ message }: PythonCrash, patienceSeconds: number): BatchscopeError {
  const hang = /Timeout \(.*\)!\n([^]*)/.exec(message)
  const frames = (hang?.[1] ?? message)
    .split('\n')
    .filter((line) => !/batchscope.hosting|^Extension modules/.test(line))
  if (!hang) return new BatchscopeError('TRANSFORM_FAILED', frames.join('\n').replace(' Its last', '\nIts last'))
  return new BatchscopeError('TRANSFORM_FAILED', `It hung: no answer in ${patienceSeconds} s.\n${frames.join('\n')}`)
}

/**
 * One Python that has the user's code open, for every thread: they reach it through `askHost`. A crash or a hang
 * fails one question, and the next starts Python again.
 */
export class CodeHost {
  readonly address: HostAddress = { channel: `batchscope-${randomUUID()}`, closed: sharedArray(Int32Array, 1) }
  private readonly questions = new BroadcastChannel(this.address.channel)
  private readonly fatal = new Map<string, BatchscopeError>()
  private readonly patienceSeconds: number
  private child?: PythonChild
  private last: Promise<unknown> = Promise.resolve()
  private crashes = 0
  private broken?: BatchscopeError

  constructor(
    private readonly python: string,
    private readonly target: { file: string; name: string; batchSize: number },
    private readonly options: PythonOptions,
  ) {
    this.patienceSeconds = options.patienceSeconds ?? PATIENCE_SECONDS
    this.questions.onmessage = (event) => {
      const { replyTo, request } = (event as { data: HostQuestion }).data
      this.last = this.last
        .then(() => this.answer(request))
        .then(
          (result) => this.reply(replyTo, { result }),
          (error: unknown) => this.reply(replyTo, { error: serialiseError(error) }),
        )
    }
    this.questions.unref()
  }

  /** Starts Python, and runs the file. */
  async start<Opened>(work?: WorkOptions): Promise<Opened> {
    const { target, patienceSeconds } = this
    this.child = new PythonChild(this.python, 'batchscope.hosting.host', this.options)
    return this.child.ask<Opened>({ call: 'open', ...target, patienceSeconds }, work)
  }

  async close(): Promise<void> {
    if (Atomics.exchange(this.address.closed, 0, 1) === 0) setTimeout(() => this.questions.close(), LINGER_MS).unref()
    await this.child?.close()
  }

  private reply(replyTo: string, answer: HostAnswer): void {
    const channel = new BroadcastChannel(replyTo)
    channel.postMessage(answer)
    channel.close()
  }

  private async answer(request: object): Promise<unknown> {
    const isClosed = (): boolean => Atomics.load(this.address.closed, 0) === 1
    if (isClosed()) throw abortedError()
    const known = this.broken ?? this.fatal.get(JSON.stringify(request))
    if (known) throw known
    if (this.child!.hasEnded) {
      await this.start().catch(async (error: BatchscopeError) => {
        await this.child!.close()
        throw isClosed() ? abortedError() : (this.broken = error)
      })
    }
    try {
      const result = await this.child!.ask(request)
      this.crashes = 0
      return result
    } catch (error) {
      if (isClosed()) throw abortedError()
      if (!(error instanceof PythonCrash)) throw error
      const fault = crashFault(error, this.patienceSeconds)
      this.fatal.set(JSON.stringify(request), fault)
      if (++this.crashes < MOST_CRASHES) throw fault
      throw (this.broken = new BatchscopeError('PYTHON_FAILED', `Your code failed again and again. ${fault.message}`))
    }
  }
}
