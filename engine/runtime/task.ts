import type { MessagePort } from 'node:worker_threads'
import { abortedError, toBatchscopeError } from '../errors/errors.js'
import { sharedArray, threadMemory } from './memory.js'
import { Thread, type ThreadOptions } from './thread.js'

export interface Progress {
  /** What is being done, such as "Indexing". */
  label: string
  done: number
  /** Absent while the total is unknown. */
  total?: number
  /** Worth keeping in a log, as where slow code stands. */
  note?: string
}

/** How a caller follows and cancels long work. */
export interface WorkOptions<Update = Progress> {
  signal?: AbortSignal
  onProgress?: (update: Update) => void
}

/** A module's default export, run in another thread. Input, updates and result must survive structured cloning. */
export type Task<Input, Output, Update = Progress, Setup = undefined> = (
  input: Input,
  report: (update: Update, transfers?: ArrayBuffer[]) => void,
  setup: Setup,
) => Output | Promise<Output>

/** Runs tasks in the order given, each in a free thread. Threads start when needed, so one that ends is replaced. */
export class ThreadPool<Setup = undefined> {
  private readonly threads = new Set<Thread>()
  private readonly waiting: (() => void)[] = []
  private readonly room = sharedArray(Float64Array, 1)
  /** Tasks that are running or waiting. */
  private tasks = 0
  private closed = false

  constructor(
    readonly size = 1,
    private readonly options: ThreadOptions<Setup> = {},
  ) {
    this.allowEach(threadMemory() / size)
  }

  /** Sets the memory that each thread may take for one piece of work. At first they share all of it. */
  allowEach(bytes: number): void {
    this.room[0] = Math.floor(bytes)
  }

  /** Aborting a task that has started ends its thread. `ports` are those in `input`. */
  async run<Input, Output, Update = Progress>(
    module: URL,
    input: Input,
    { signal, onProgress }: WorkOptions<Update> = {},
    ports?: MessagePort[],
  ): Promise<Output> {
    if (this.tasks++ >= this.size) await new Promise<void>((resolve) => this.waiting.push(resolve))
    let thread: Thread | undefined
    const stop = (): void => void thread?.stop()
    try {
      if (this.closed || signal?.aborted) throw abortedError()
      thread = [...this.threads].find(({ isFree }) => isFree) ?? this.spawn()
      signal?.addEventListener('abort', stop)
      const onUpdate = (update: unknown): void => onProgress?.(update as Update)
      return (await thread.run({ module: module.href, input }, onUpdate, ports)) as Output
    } catch (error) {
      throw toBatchscopeError(error)
    } finally {
      signal?.removeEventListener('abort', stop)
      this.tasks--
      this.waiting.shift()?.()
    }
  }

  /** Aborts every task, and resolves once every thread has exited. */
  async close(): Promise<void> {
    this.closed = true
    await Promise.all([...this.threads].map((thread) => thread.stop()))
  }

  async endFree(): Promise<void> {
    await Promise.all([...this.threads].filter(({ isFree }) => isFree).map((thread) => thread.stop()))
  }

  /** Starts a thread, which lets the process exit until it has a task. */
  spawn(): Thread {
    const thread: Thread = new Thread(this.options, this.room, () => this.threads.delete(thread))
    this.threads.add(thread)
    return thread
  }
}

const prepared = new Map<string, ThreadPool>()

/** Starts the thread for the next `runTask` of this module, so that it loads while this one works out its input. */
export function prepareTask({ href }: URL): void {
  const pool = new ThreadPool(1, { preload: href })
  pool.spawn()
  prepared.set(href, pool)
}

/** Runs one task in a thread of its own. */
export async function runTask<Input, Output, Update = Progress>(
  module: URL,
  input: Input,
  options?: WorkOptions<Update>,
): Promise<Output> {
  const pool = prepared.get(module.href) ?? new ThreadPool()
  prepared.delete(module.href)
  try {
    return await pool.run<Input, Output, Update>(module, input, options)
  } finally {
    await pool.close()
  }
}
