import { spawn, type ChildProcessByStdio } from 'node:child_process'
import type { Socket } from 'node:net'
import type { Readable, Writable } from 'node:stream'
import { messageOf, type BatchscopeError } from '../../errors/errors.js'
import type { Reply } from '../calls/call.js'
import type { Line } from '../calls/remote.js'
import { asResponse, GREETING, messagesIn, toFrame, type Response } from './frames.js'

/** Longer than `batchscope serve` takes to end by itself. */
const PATIENCE_MS = 15_000
/** For the last output of a process that is gone. One that it started may keep its pipes open for ever. */
const DRAIN_MS = 1_000
const KEPT_CHARACTERS = 4_000

export interface Ending {
  /** Such as "ended with status 3". */
  how: string
  /** Null after a signal, and absent if it never started. */
  status?: number | null
  /** The end of all that it wrote besides messages. */
  printed: string
}

export interface Launch {
  command: readonly string[]
  env: NodeJS.ProcessEnv
  /** Its standard error is this process's own. */
  printsHere?: boolean
  /** It has no terminal. */
  detached?: boolean
  explain: (ending: Ending) => BatchscopeError
}

export type Unasked = Exclude<Response, { kind: 'reply' }>

/** One process that runs `batchscope serve`, here or through ssh, and the calls that it has yet to answer. */
export class ServiceChild implements Line {
  /** The service's version, once it listens. */
  readonly greeting: Promise<string>
  /** Resolves, once the process is gone, with the error that its open calls were given. */
  readonly ended: Promise<BatchscopeError>
  printed = ''
  private readonly child: ChildProcessByStdio<Writable, Readable, Readable | null>
  private readonly waiting = new Map<number, (reply: Reply) => void>()
  private greet!: (version: string) => void
  private error?: BatchscopeError

  constructor(
    private readonly launch: Launch,
    private readonly onMessage: (message: Unasked) => void,
  ) {
    const {
      command: [program, ...args],
      env,
      printsHere,
      detached,
      explain,
    } = launch
    this.greeting = new Promise((resolve) => (this.greet = resolve))
    this.child = spawn(program, args, {
      stdio: ['pipe', 'pipe', printsHere ? 'inherit' : 'pipe'],
      env,
      detached,
      windowsHide: true,
    }) as ServiceChild['child']
    // Writing fails only when the process is ending, which `ended` reports.
    this.child.stdin.on('error', () => undefined)
    this.child.stderr?.on('data', (text: Buffer) => this.hear(text))
    this.ended = this.listen().then((ending) => {
      const error = (this.error = explain({ ...ending, printed: this.printed }))
      for (const settle of this.waiting.values()) settle({ error: error.toJSON() })
      return error
    })
  }

  get hasEnded(): boolean {
    return this.error !== undefined
  }

  /** Rises with all that it sends, be that a part of a message. */
  get bytesRead(): number {
    return (this.child.stdout as Socket).bytesRead
  }

  call(id: number, name: string, input: unknown): Promise<Reply> {
    if (this.error) return Promise.resolve({ error: this.error.toJSON() })
    this.child.stdin.write(toFrame({ kind: 'call', id, name, input }))
    return new Promise((resolve) => this.waiting.set(id, resolve))
  }

  cancel(id: number): void {
    this.child.stdin.write(toFrame({ kind: 'cancel', id }))
  }

  async close(patienceMs = PATIENCE_MS): Promise<void> {
    this.child.stdin.end()
    const timer = setTimeout(() => this.kill(), patienceMs)
    await this.ended
    clearTimeout(timer)
  }

  /** It is asked first, so that an ssh that is reading a password gives the terminal its echo back. */
  private kill(signal: NodeJS.Signals = 'SIGTERM'): void {
    const { pid, exitCode, signalCode } = this.child
    if (pid === undefined || exitCode !== null || signalCode !== null) return
    // A detached process leads a group, in which ssh may have started another for a jump host.
    process.kill(this.launch.detached ? -pid : pid, signal)
    setTimeout(() => this.kill('SIGKILL'), DRAIN_MS).unref()
  }

  private hear(text: Buffer): void {
    const printed = this.printed + text.toString()
    const version = GREETING.exec(printed)?.[1]
    if (version) this.greet(version)
    this.printed = version ? '' : printed.slice(-KEPT_CHARACTERS)
  }

  private async listen(): Promise<Omit<Ending, 'printed'>> {
    const { child } = this
    const closed = new Promise<Omit<Ending, 'printed'>>((resolve) => {
      child.on('error', (error) => resolve({ how: `did not start (${error.message})` }))
      child.on('exit', () => setTimeout(() => child.stdio.forEach((pipe) => pipe?.destroy()), DRAIN_MS).unref())
      child.on('close', (status, signal) =>
        resolve({ how: signal ? `was killed by ${signal}` : `ended with status ${status}`, status }),
      )
    })
    try {
      for await (const received of messagesIn(child.stdout, (text) => this.hear(text))) {
        const message = asResponse(received)
        if (message.kind !== 'reply') this.onMessage(message)
        else {
          this.waiting.get(message.id)?.(message.reply)
          this.waiting.delete(message.id)
        }
      }
    } catch (error) {
      if (child.stdout.destroyed) return closed
      this.kill()
      return { ...(await closed), how: `sent what is no message (${messageOf(error).split('\n')[0]})` }
    }
    return closed
  }
}
