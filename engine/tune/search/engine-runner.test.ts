import { expect, it } from 'vitest'
import { readConfigFile } from '../../config/file.js'
import { openTarget } from '../target.js'
import { workload } from '../testing/workloads.js'
import { EngineRunner } from './engine-runner.js'

it('times a cache on a dataset whose one unreadable sample is within maxSkipped', async () => {
  const failing = `(value, { index }) => { if (index === 3) throw new Error('unreadable'); return value }`
  const target = await openTarget(await readConfigFile(workload(16, { onError: 'skip', maxSkipped: 1 }, failing)))
  const goal = { stepMs: 0, batchSize: 16, ranks: 1, cores: 1, memoryBudget: 2 ** 40, maxWorkers: 1 }
  const runner = await EngineRunner.open(target, goal, 20)
  try {
    const cached = { batchSize: 16, workers: 1, prefetch: 4, cache: 'decoded', cacheBytes: 2 ** 20 } as const
    const { samplesPerSecond } = await runner.measure({ ...cached, device: 'cpu' }, new AbortController().signal)
    expect(samplesPerSecond).toBeGreaterThan(0)
  } finally {
    await runner.close()
  }
})
