import { randomUUID } from 'node:crypto'
import { BroadcastChannel } from 'node:worker_threads'
import { abortedError, BatchscopeError, serialiseError, toBatchscopeError } from '../errors/errors.js'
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

type Request = HostQuestion['request']

function keyOf({ most, ...request }: Request): string {
  return JSON.stringify(request)
}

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

  private get isClosed(): boolean {
    return Atomics.load(this.address.closed, 0) === 1
  }

  private async restart(): Promise<void> {
    try {
      await this.start()
    } catch (error) {
      await this.child!.close()
      throw this.isClosed ? abortedError() : (this.broken = toBatchscopeError(error))
    }
  }

  /** Remembers what killed Python, so that it does so only once. */
  private blame(request: Request, crash: PythonCrash): BatchscopeError {
    const fault = crashFault(crash, this.patienceSeconds)
    this.fatal.set(keyOf(request), fault)
    if (++this.crashes < MOST_CRASHES) return fault
    return (this.broken = new BatchscopeError('PYTHON_FAILED', `Your code failed again and again. ${fault.message}`))
  }

  private async answer({ ...request }: Request): Promise<unknown> {
    if (this.isClosed) throw abortedError()
    const known = this.broken ?? this.fatal.get(keyOf(request))
    if (known) throw known
    if (this.child!.hasEnded) await this.restart()
    const after = (count: number): Request => (count > 0 ? { ...request, index: request.index! + count } : request)
    for (let count = 1; count < (request.most ?? 0); count++)
      if (this.fatal.has(keyOf(after(count)))) request.most = count
    const run: unknown[] = []
    try {
      const result = await this.child!.ask(request, { onProgress: (sample) => run.push(sample) })
      this.crashes = 0
      return request.call === 'samples' ? run : result
    } catch (error) {
      if (this.isClosed) throw abortedError()
      if (run.length > 0) this.crashes = 0
      const fault = error instanceof PythonCrash ? this.blame(after(run.length), error) : error
      if (run.length > 0) return run
      throw fault
    }
  }
}
