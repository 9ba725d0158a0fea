import { setTimeout as delay } from 'node:timers/promises'
import { SHARE_ENV, Worker, type MessagePort } from 'node:worker_threads'
import {
  abortedError,
  BatchscopeError,
  messageOf,
  reviveError,
  toBatchscopeError,
  type SerialisedError,
} from '../errors/errors.js'
import { endImportTurn } from './import-in-turn.js'
import { closeGate, closeGateBlocking, createGate, type Gate } from './thread-gate.js'

export interface TaskRequest {
  module: string
  input: unknown
}

export type TaskMessage = { update: unknown } | { result: unknown } | { error: SerialisedError }

export interface ThreadOptions<Setup> {
  /** Sent to each thread once, and given to each of its tasks. */
  setup?: Setup
  /** V8's own limit is 48 MB a thread, and our garbage is short-lived. */
  youngGenerationMb?: number
  /** The process may exit while its tasks run. */
  background?: boolean
  /** The URL of a task's module, which the thread loads before it is given any. */
  preload?: string
}

/** A thread ended by itself, in the middle of a task. */
export class ThreadCrash extends BatchscopeError {
  /** `reason` completes "The thread …". */
  constructor(readonly reason: string) {
    super('WORKER_FAILED', `A background thread ${reason}.\nTry again, and check any module that it runs.`)
  }
}

const EXIT_WAIT_MS = 30_000
const liveGates = new Set<Gate>()

function closeAllGates(): void {
  for (const gate of liveGates) closeGate(gate)
  for (const gate of liveGates) closeGateBlocking(gate, EXIT_WAIT_MS)
}

/** Flags such as `--input-type` and `-e` apply to the main script alone, and a worker refuses them. */
function inheritedFlags(): string[] | undefined {
  return process.execArgv.some((flag) => flag.startsWith('--input-type')) ? [] : undefined
}

/**
 * A worker thread that runs one task at a time, and keeps its modules loaded between them. It is safe to end at any
 * moment, by `stop()` or by `process.exit()`. Idle, it lets the process exit.
 */
export class Thread {
  private readonly worker: Worker
  private readonly gate = createGate()
  private task?: (message: TaskMessage | BatchscopeError) => void
  private ending = false
  private crash?: BatchscopeError

  /** `room` holds what `threadMemory` gives inside. */
  constructor(
    private readonly options: ThreadOptions<unknown>,
    room: Float64Array,
    onExit: () => void,
  ) {
    this.worker = new Worker(new URL('./thread-entry.js', import.meta.url), {
      workerData: { setup: options.setup, preload: options.preload, batchscopeGate: this.gate, batchscopeRoom: room },
      execArgv: inheritedFlags(),
      // A copy would lack what is set before its task is known, such as the secrets of a config's URLs.
      env: options.preload ? SHARE_ENV : undefined,
      resourceLimits: { maxYoungGenerationSizeMb: options.youngGenerationMb ?? 8 },
    })
    if (liveGates.size === 0) process.on('exit', closeAllGates)
    liveGates.add(this.gate)
    this.worker.on('message', (message: TaskMessage) => this.ending || this.task?.(message))
    this.worker.on('error', (thrown) => {
      const error = toBatchscopeError(thrown)
      this.crash = error.code === 'MACHINE_FAULT' ? error : new ThreadCrash(`threw "${messageOf(thrown)}"`)
    })
    const { threadId } = this.worker
    // Every message that it sent has arrived by then.
    this.worker.once('exit', (code) => {
      liveGates.delete(this.gate)
      if (liveGates.size === 0) process.off('exit', closeAllGates)
      endImportTurn(threadId)
      onExit()
      this.task?.(this.ending ? abortedError() : (this.crash ?? new ThreadCrash(`exited with code ${code}`)))
    })
    this.worker.unref()
  }

  get isFree(): boolean {
    return !this.task && !this.ending && !this.crash
  }

  async run(request: TaskRequest, onUpdate: (update: unknown) => void, ports?: MessagePort[]): Promise<unknown> {
    this.worker.postMessage(request, ports)
    if (!this.options.background) this.worker.ref()
    try {
      return await new Promise((resolve, reject) => {
        this.task = (message) => {
          if (message instanceof BatchscopeError) reject(message)
          else if ('update' in message) onUpdate(message.update)
          else if ('error' in message) reject(reviveError(message.error))
          else resolve(message.result)
        }
      })
    } finally {
      this.task = undefined
      if (!this.ending) this.worker.unref()
    }
  }

  /** Resolves once the thread has exited, and so can no longer write to shared memory. */
  async stop(): Promise<void> {
    this.ending = true
    while (liveGates.has(this.gate) && !closeGate(this.gate)) await delay(1)
    this.worker.ref()
    await this.worker.terminate()
  }
}
