import path from 'node:path'
import { expect, it } from 'vitest'
import { runCli, scratchFolder } from '../../testing/environment.js'

it('refuses a batch whose nested values pass the memory limit together, and does not skip them', () => {
  const run = (batchSize: number) => {
    const config = { version: 1, dataset: { path: 'a.jsonl' }, batchSize, workers: 1, onError: 'skip' }
    const lines = `{"a":[${Array(50_000).fill('{}').join()}]}\n`.repeat(5)
    const folder = scratchFolder({ 'a.jsonl': lines, 'loader.json': JSON.stringify(config) })
    return runCli(['run', path.join(folder, 'loader.json')], {
      env: { ...process.env, BATCHSCOPE_MEMORY_LIMIT: '500000000' },
    })
  }
  expect(run(5)).toMatchObject({ status: 2, stderr: expect.stringMatching(/nested values[^]*"batchSize"/) })
  expect(run(1).status).toBe(0)
})
