import { spawn, type ChildProcessByStdio } from 'node:child_process'
import type { Readable, Writable } from 'node:stream'
import { BatchscopeError, messageOf } from '../../errors/errors.js'
import type { Reply } from '../calls/call.js'
import type { Line } from '../calls/remote.js'
import { messagesIn, toFrame, type Response } from './frames.js'

/** Longer than `batchscope serve` takes to end by itself. */
const PATIENCE_MS = 15_000

/** One process that runs `batchscope serve`, and the calls that it has yet to answer. */
export class ServiceChild implements Line {
  /** Resolves, once the process is gone, with the error that its open calls were given. */
  readonly ended: Promise<BatchscopeError>
  private readonly child: ChildProcessByStdio<Writable, Readable, null>
  private readonly waiting = new Map<number, (reply: Reply) => void>()

  constructor(
    [program, ...args]: readonly string[],
    private readonly onMessage: (message: Exclude<Response, { kind: 'reply' }>) => void,
  ) {
    this.child = spawn(program, args, {
      stdio: ['pipe', 'pipe', 'inherit'],
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
      windowsHide: true,
    })
    // Writing fails only when the process is ending, which `ended` reports.
    this.child.stdin.on('error', () => undefined)
    this.ended = this.listen().then((error) => {
      for (const settle of this.waiting.values()) settle({ error: error.toJSON() })
      return error
    })
  }

  call(id: number, name: string, input: unknown): Promise<Reply> {
    this.child.stdin.write(toFrame({ kind: 'call', id, name, input }))
    return new Promise((resolve) => this.waiting.set(id, resolve))
  }

  cancel(id: number): void {
    this.child.stdin.write(toFrame({ kind: 'cancel', id }))
  }

  async close(): Promise<void> {
    this.child.stdin.end()
    const timer = setTimeout(() => this.child.kill('SIGKILL'), PATIENCE_MS)
    await this.ended
    clearTimeout(timer)
  }

  private async listen(): Promise<BatchscopeError> {
    const exited = new Promise<string>((resolve) => {
      this.child.on('error', (error) => resolve(`did not start (${error.message})`))
      this.child.on('exit', (status, signal) =>
        resolve(signal ? `was killed by ${signal}` : `ended with status ${status}`),
      )
    })
    try {
      for await (const message of messagesIn(this.child.stdout) as AsyncIterable<Response>) {
        if (message.kind !== 'reply') this.onMessage(message)
        else {
          this.waiting.get(message.id)?.(message.reply)
          this.waiting.delete(message.id)
        }
      }
    } catch (error) {
      this.child.kill('SIGKILL')
      await exited
      return new BatchscopeError('WORKER_FAILED', messageOf(error))
    }
    const advice = 'Try again. If memory ran out, lower prefetch, batchSize or cacheBytes.'
    return new BatchscopeError('WORKER_FAILED', `The engine's process ${await exited}.\n${advice}`)
  }
}
