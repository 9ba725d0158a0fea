import { totalmem } from 'node:os'
import { expect, it, onTestFinished, vi } from 'vitest'
import { parseConfig } from '../config/parse.js'
import { photo } from '../formats/annotations/testing/fixtures.js'
import { scratchFolder } from '../testing/environment.js'
import { impliedWorkers } from './implied-workers.js'
import { openTarget } from './target.js'

it.skipIf(totalmem() < 2 ** 32)('leaves room for the batches', async () => {
  vi.stubEnv('BATCHSCOPE_MEMORY_LIMIT', String(2 ** 32))
  onTestFinished(() => void vi.unstubAllEnvs())
  const picture = photo()
  const path = scratchFolder(Object.fromEntries([...'abcdefgh'].map((name) => [`${name}/1.png`, picture])))
  const count = async (side: number): Promise<number> => {
    const transforms = { image: [{ op: 'resize', size: [side, side] }] }
    return impliedWorkers(await openTarget(parseConfig({ version: 1, dataset: { path }, transforms })), 64)
  }
  expect(await count(8)).toBe(7)
  expect(await count(4096)).toBeLessThan(7)
})
