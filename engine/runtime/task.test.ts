import { pathToFileURL } from 'node:url'
import { expect, it, onTestFinished, vi } from 'vitest'
import { moduleFile } from '../loader/testing/loaders.js'
import { memoryLimit } from './memory.js'
import { prepareTask, runTask, ThreadPool } from './task.js'

const task = pathToFileURL(
  moduleFile(`import { threadId } from 'node:worker_threads'
    import { threadMemory } from ${JSON.stringify(new URL('../../dist/engine/runtime/memory.js', import.meta.url))}
    export default async (order, report, setup) => {
      if (order === 'look') return process.env.BATCHSCOPE_LATE
      if (order === 'exit') process.exit(3)
      if (order === 'spin') for (report('begun'); ; );
      if (order === 'starve') await new Promise(() => setImmediate(() => new ArrayBuffer(2 ** 52)))
      return { order, setup, threadId, memory: threadMemory() }
    }`),
)

function poolOf(size: number) {
  const pool = new ThreadPool(size, { setup: 'shared' })
  onTestFinished(() => pool.close())
  return pool
}

it('shares tasks and memory among no more threads than its size', async () => {
  const pool = poolOf(2)
  const results = await Promise.all([0, 1, 2, 3, 4].map((order) => pool.run<number, { threadId: number }>(task, order)))
  const memory = Math.floor(memoryLimit() / 2)
  expect(results).toMatchObject([0, 1, 2, 3, 4].map((order) => ({ order, setup: 'shared', memory })))
  expect(new Set(results.map(({ threadId }) => threadId)).size).toBe(2)
})

it('says why a thread ended, and gives the waiting task a new one with the setup', async () => {
  const pool = poolOf(1)
  const abort = new AbortController()
  const outcomes = await Promise.allSettled([
    pool.run(task, 'exit'),
    pool.run(task, 'starve'),
    pool.run(task, 'spin', { signal: abort.signal, onProgress: () => abort.abort() }),
    pool.run(task, 'last'),
  ])
  expect(outcomes).toMatchObject([
    { reason: { code: 'WORKER_FAILED', reason: 'exited with code 3' } },
    { reason: { code: 'MACHINE_FAULT' } },
    { reason: { code: 'ABORTED' } },
    { value: { order: 'last', setup: 'shared' } },
  ])
})

it('aborts running and waiting tasks when it closes', async () => {
  const pool = poolOf(1)
  const outcomes = Promise.allSettled([
    pool.run(task, 'spin', { onProgress: () => void pool.close() }),
    pool.run(task, 1),
  ])
  expect(await outcomes).toMatchObject([{ reason: { code: 'ABORTED' } }, { reason: { code: 'ABORTED' } }])
})

it('shows a thread that was prepared the variables that were set since', async () => {
  onTestFinished(() => void vi.unstubAllEnvs())
  prepareTask(task)
  vi.stubEnv('BATCHSCOPE_LATE', 'set')
  expect(await runTask(task, 'look')).toBe('set')
})
