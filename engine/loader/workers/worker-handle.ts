import { messageOf } from '../../errors/errors.js'
import { Thread } from '../../runtime/thread.js'
import { JobRunner } from './job-runner.js'
import type { FromWorker, ToWorker, WorkerSetup } from './protocol.js'

/** Node leaks the files that a thread is importing when it is ended, so one that is starting gets this long to finish. */
const START_GRACE_MS = 3000

/** A worker, in a thread of its own or in the calling one. */
/** A sample's file lies outside the heap until the next minor collection, so those must come often. */
const YOUNG_GENERATION_MB = 3

export interface WorkerHandle {
  send(message: ToWorker): void
  /** Whether it keeps the process alive. */
  hold(held: boolean): void
  stop(): Promise<void>
}

export interface WorkerEvents {
  onMessage: (message: FromWorker) => void
  /** `reason` completes "The worker …". Every message that it sent has arrived by then. */
  onExit: (reason: string) => void
}

export function startThread(setup: WorkerSetup, status: Int32Array, { onMessage, onExit }: WorkerEvents): WorkerHandle {
  const thread = new Thread(new URL('./worker-entry.js', import.meta.url), { setup, status }, YOUNG_GENERATION_MB)
  const { worker } = thread
  let crash: string | undefined
  worker.on('message', onMessage)
  worker.on('error', (error) => (crash = `threw "${messageOf(error)}"`))
  worker.on('exit', (code) => onExit(crash ?? `exited with code ${code}`))
  const started = new Promise((resolve) => worker.once('message', resolve).once('exit', resolve))
  return {
    send: (message) => worker.postMessage(message),
    hold: (held) => (held ? worker.ref() : worker.unref()),
    async stop() {
      const grace = setTimeout(() => void thread.stop(), START_GRACE_MS)
      await started
      clearTimeout(grace)
      await thread.stop()
    },
  }
}

export function startInline(setup: WorkerSetup, status: Int32Array, { onMessage }: WorkerEvents): WorkerHandle {
  const runner = new JobRunner(setup, status, onMessage, 'inline')
  return {
    send: (message) => runner.receive(message),
    hold: () => undefined,
    stop: () => Promise.resolve(runner.close()),
  }
}
