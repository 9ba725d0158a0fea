import { abortedError, BatchscopeError, messageOf, reviveError, type SerialisedError } from '../errors/errors.js'
import { Thread } from './thread.js'

export interface Progress {
  /** What is being done, such as "Indexing". */
  label: string
  done: number
  /** Absent while the total is unknown. */
  total?: number
}

/** How a caller follows and cancels long work. */
export interface WorkOptions<Update = Progress> {
  signal?: AbortSignal
  onProgress?: (update: Update) => void
}

/** A module's default export, run in another thread. Input, updates and result must survive structured cloning. */
export type Task<Input, Output, Update = Progress> = (
  input: Input,
  report: (update: Update) => void,
) => Output | Promise<Output>

export interface TaskRequest {
  module: string
  input: unknown
}

export type TaskMessage = { update: unknown } | { result: unknown } | { error: SerialisedError }

/** A thread that runs tasks one at a time and keeps its modules loaded between them. Idle, it lets the process exit. */
export class TaskThread {
  private thread?: Thread
  private queue: Promise<unknown> = Promise.resolve()
  private closed = false

  /** Aborting a task that has started ends the thread; the next task starts a new one. */
  run<Input, Output, Update = Progress>(module: URL, input: Input, options: WorkOptions<Update> = {}): Promise<Output> {
    const result = this.queue.then(() => this.start({ module: module.href, input }, options))
    this.queue = result.catch(() => undefined)
    return result as Promise<Output>
  }

  async close(): Promise<void> {
    this.closed = true
    await this.endThread()
  }

  private async endThread(): Promise<void> {
    const { thread } = this
    this.thread = undefined
    await thread?.stop()
  }

  private async start<Update>(request: TaskRequest, { signal, onProgress }: WorkOptions<Update>): Promise<unknown> {
    if (this.closed || signal?.aborted) throw abortedError()
    const { worker } = (this.thread ??= this.spawn())
    const listeners = new AbortController()
    let crash: unknown = 'it exited'
    const onError = (error: unknown): void => void (crash = error)
    try {
      return await new Promise((resolve, reject) => {
        const onMessage = (message: TaskMessage): void => {
          if ('update' in message) onProgress?.(message.update as Update)
          else if ('error' in message) reject(reviveError(message.error))
          else resolve(message.result)
        }
        const onExit = (): void => {
          const failure = `A background thread stopped: ${messageOf(crash)}.\nTry again, with more free memory if it is short.`
          reject(this.closed || signal?.aborted ? abortedError() : new BatchscopeError('WORKER_FAILED', failure))
        }
        worker.on('message', onMessage).on('error', onError).on('exit', onExit).ref()
        listeners.signal.onabort = () => worker.off('message', onMessage).off('error', onError).off('exit', onExit)
        signal?.addEventListener('abort', () => void this.endThread(), { signal: listeners.signal })
        worker.postMessage(request)
      })
    } finally {
      listeners.abort()
      if (this.thread?.worker === worker) worker.unref()
    }
  }

  private spawn(): Thread {
    const thread = new Thread(new URL('./task-worker.js', import.meta.url))
    // A crash is reported to the running task through 'exit'; unheard, 'error' would end the process.
    thread.worker.on('error', () => undefined)
    thread.worker.once('exit', () => {
      if (this.thread === thread) this.thread = undefined
    })
    return thread
  }
}

/** Runs one task in a thread of its own. */
export async function runTask<Input, Output, Update = Progress>(
  module: URL,
  input: Input,
  options?: WorkOptions<Update>,
): Promise<Output> {
  const thread = new TaskThread()
  try {
    return await thread.run<Input, Output, Update>(module, input, options)
  } finally {
    await thread.close()
  }
}
