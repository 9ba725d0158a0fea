import { setTimeout as delay } from 'node:timers/promises'
import { getEnvironmentData, setEnvironmentData, threadId } from 'node:worker_threads'
import { descriptorLimit } from './machine/descriptors.js'

const AMPLE_DESCRIPTORS = 4096
const SHARED_AS = 'batchscopeImportTurn'
const NOBODY = -1

/** Holds the id of the thread that is importing. Threads inherit it, and there is none where descriptors are ample. */
const turn = (getEnvironmentData(SHARED_AS) as Int32Array | undefined) ?? createTurn()

function createTurn(): Int32Array | undefined {
  if ((descriptorLimit() ?? Infinity) >= AMPLE_DESCRIPTORS) return undefined
  const created = new Int32Array(new SharedArrayBuffer(4)).fill(NOBODY)
  setEnvironmentData(SHARED_AS, created)
  return created
}

/** For a thread's owner too, since a thread may be ended in its turn. */
export function endImportTurn(thread: number): void {
  if (turn) Atomics.compareExchange(turn, 0, thread, NOBODY)
}

/** Node opens a module's imports all at once. A dozen threads that start together would use up a low limit. */
export async function importInTurn<Module>(url: string): Promise<Module> {
  while (turn && Atomics.compareExchange(turn, 0, NOBODY, threadId) !== NOBODY) await delay(2)
  try {
    return (await import(url)) as Module
  } finally {
    endImportTurn(threadId)
  }
}
