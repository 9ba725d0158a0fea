import { MessageChannel } from 'node:worker_threads'
import type { BatchscopeError } from '../../errors/errors.js'
import { ThreadPool } from '../../runtime/task.js'
import { JobRunner, type JobLoopInput } from './job-runner.js'
import type { FromWorker, ToWorker, WorkerSetup } from './protocol.js'

const WARM_UP = new URL('./warm-up.js', import.meta.url)
const JOB_LOOP = new URL('./job-runner.js', import.meta.url)
/** Node leaks the files that a thread is importing when it is ended, so one that is starting gets this long to finish. */
const START_GRACE_MS = 3000
/** A sample's file lies outside the heap until the next minor collection, so those must come often. */
const YOUNG_GENERATION_MB = 3

/** A worker, in a thread of its own or in the calling one. */
export interface WorkerHandle {
  send(message: ToWorker): void
  stop(): Promise<void>
}

export interface WorkerEvents {
  onMessage: (message: FromWorker) => void
  onExit: (error: BatchscopeError) => void
}

export function workerThreads(): ThreadPool {
  return new ThreadPool(Infinity, { youngGenerationMb: YOUNG_GENERATION_MB, background: true })
}

/** Starts threads that have loaded a worker's code, and wait to become one. A fault shows when they do. */
export async function warmUp(threads: ThreadPool, count: number): Promise<void> {
  // These threads never keep the process alive, and may outlast all else that does.
  const alive = setInterval(() => undefined, 60_000)
  await Promise.allSettled(Array.from({ length: count }, () => threads.run(WARM_UP, undefined)))
  clearInterval(alive)
}

/** The worker is one task, which lasts until it is aborted. */
export function startThread(
  threads: ThreadPool,
  setup: WorkerSetup,
  status: Int32Array,
  { onMessage, onExit }: WorkerEvents,
): WorkerHandle {
  const { port1: outbox, port2: inbox } = new MessageChannel()
  const end = new AbortController()
  let [started, stopping] = [false, false]
  const onProgress = (message: FromWorker): void => {
    started = true
    if (stopping) end.abort()
    else onMessage(message)
  }
  const input = { setup, environment: { ...process.env }, status, inbox }
  const exited = threads
    .run<JobLoopInput, never, FromWorker>(JOB_LOOP, input, { signal: end.signal, onProgress }, [inbox])
    .catch(onExit)
  return {
    send: (message) => outbox.postMessage(message),
    async stop() {
      stopping = true
      if (started) end.abort()
      const grace = setTimeout(() => end.abort(), START_GRACE_MS)
      await exited
      clearTimeout(grace)
      outbox.close()
    },
  }
}

export function startInline(setup: WorkerSetup, status: Int32Array, { onMessage }: WorkerEvents): WorkerHandle {
  const runner = new JobRunner(setup, status, onMessage, 'inline')
  return { send: (message) => runner.receive(message), stop: () => Promise.resolve(runner.close()) }
}
