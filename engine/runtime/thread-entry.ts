import { parentPort, workerData } from 'node:worker_threads'
import { serialiseError } from '../errors/errors.js'
import { importInTurn } from './import-in-turn.js'
import type { Task } from './task.js'
import type { TaskMessage, TaskRequest } from './thread.js'

const { setup } = workerData as { setup: unknown }

function send(message: TaskMessage): void {
  parentPort?.postMessage(message)
}

async function perform({ module, input }: TaskRequest): Promise<void> {
  try {
    const { default: task } = await importInTurn<{ default: Task<unknown, unknown, unknown, unknown> }>(module)
    send({ result: await task(input, (update) => send({ update }), setup) })
  } catch (error) {
    send({ error: serialiseError(error) })
  }
}

parentPort?.on('message', (request: TaskRequest) => void perform(request))
