import { totalmem } from 'node:os'
import { expect, it, onTestFinished, vi } from 'vitest'
import { parseSettings } from '../../config/parse.js'
import { coresOfRank } from '../../runtime/machine/cores.js'
import { defaultWorkers } from './default-workers.js'

const sizes = { fieldBytes: [8], varyingBytes: 0, epochSamples: 1000, keptSamples: 1000 }

it('shares the cores among the ranks, unless SLURM has done so', () => {
  expect(coresOfRank({}, 64)).toBe(64)
  expect(coresOfRank({ LOCAL_WORLD_SIZE: '8' }, 64)).toBe(8)
  expect(coresOfRank({ SLURM_TASKS_PER_NODE: '8', SLURM_CPUS_ON_NODE: '64' }, 8)).toBe(8)
})

it.skipIf(totalmem() < 2 ** 32)('gives a worker to each core that has samples and memory', () => {
  vi.stubEnv('BATCHSCOPE_MEMORY_LIMIT', String(2 ** 32))
  onTestFinished(() => void vi.unstubAllEnvs())
  const count = (cores: number, settings = {}, changes = {}) =>
    defaultWorkers(parseSettings(settings), { ...sizes, ...changes }, cores)
  expect([0.5, 2, 6.5, 64].map((cores) => count(cores))).toEqual([2, 2, 6, 7])
  expect(count(64, { batchSize: 1, prefetch: 3 })).toBe(3)
  expect(count(64, {}, { epochSamples: 4 })).toBe(4)
  expect(count(64, { cache: 'decoded' })).toBe(5)
  expect(count(64, {}, { fieldBytes: [2 ** 23] })).toBe(5)
})
