import { parentPort, workerData } from 'node:worker_threads'
import { JobRunner } from './job-runner.js'
import type { ToWorker, WorkerSetup } from './protocol.js'

const { setup, status } = workerData as { setup: WorkerSetup; status: Int32Array }
const port = parentPort!
const runner = new JobRunner(setup, status, (message) => port.postMessage(message), 'thread')
port.on('message', (message: ToWorker) => runner.receive(message))
