import { once } from 'node:events'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { Worker } from 'node:worker_threads'
import { expect, test, vi } from 'vitest'
import { projectRoot } from '../../testing/environment.js'
import { createChunkStore, loadChunk } from './chunk-store.js'

const decoding = (size: number) =>
  vi.fn(() => Promise.resolve({ length: size, data: new Uint8Array(size).fill(7), children: [] }))

test('readers that want one chunk at once decode it once', async () => {
  const store = createChunkStore(1, 100, 100)!
  const decode = decoding(100)
  const chunks = await Promise.all([1, 2, 3].map(() => loadChunk(store, 0, 1e12, decode)))
  expect(decode).toHaveBeenCalledTimes(1)
  for (const { vector } of chunks) expect(vector.data!.buffer).toBe(store.segments[0].buffer)
})

test('a thread that is killed while it holds a claim blocks nobody', async () => {
  const store = createChunkStore(1, 100, 100)!
  const module = pathToFileURL(path.join(projectRoot, 'dist/engine/formats/columnar/chunk-store.js')).href
  const holder = new Worker(
    `const { parentPort, workerData } = require('node:worker_threads')
     import(${JSON.stringify(module)}).then(({ loadChunk }) =>
       loadChunk(workerData, 0, 100, () => { parentPort.postMessage('claimed'); for (;;); }))`,
    { eval: true, workerData: store },
  )
  await once(holder, 'message')
  await holder.terminate()
  const { vector, shared } = await loadChunk(store, 0, 100, decoding(100))
  expect([shared, vector.data![99]]).toEqual([true, 7])
})

test('a failed decode gives up its claim, and a chunk with no room stays private', async () => {
  const store = createChunkStore(1, 100, 100)!
  await expect(loadChunk(store, 0, 1e12, () => Promise.reject(new Error('bad page')))).rejects.toThrow('bad page')
  const { vector, shared } = await loadChunk(store, 0, 1e12, decoding(1_000_000))
  expect([shared, vector.length]).toEqual([false, 1_000_000])
})
