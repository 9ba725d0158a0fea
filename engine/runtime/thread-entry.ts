import { parentPort, workerData } from 'node:worker_threads'
import { serialiseError } from '../errors/errors.js'
import { importInTurn } from './import-in-turn.js'
import type { Task } from './task.js'
import type { TaskMessage, TaskRequest, ThreadOptions } from './thread.js'

const { setup, preload } = workerData as ThreadOptions<unknown>
// The task itself reports a failure.
const preloaded = preload && importInTurn(preload).catch(() => undefined)

function send(message: TaskMessage, transfers?: ArrayBuffer[]): void {
  parentPort?.postMessage(message, transfers)
}

async function perform({ module, input }: TaskRequest): Promise<void> {
  try {
    await preloaded
    const { default: task } = await importInTurn<{ default: Task<unknown, unknown, unknown, unknown> }>(module)
    send({ result: await task(input, (update, transfers) => send({ update }, transfers), setup) })
  } catch (error) {
    send({ error: serialiseError(error) })
  }
}

parentPort?.on('message', (request: TaskRequest) => void perform(request))
