import { EventEmitter, on } from 'node:events'
import { expect, it } from 'vitest'
import { readConfigFile } from '../../config/file.js'
import type { Config } from '../../config/schema.js'
import type { BatchLoader } from '../../loader/types.js'
import { historyFormat, liveRecord } from '../../service/tune/history.js'
import { openTarget } from '../target.js'
import { workload } from '../testing/workloads.js'
import { changeBetween } from './changes.js'
import { LiveRun } from './live-run.js'
import type { LiveUpdate } from './types.js'

it('changes a running loader where it can, and opens another where it must', async () => {
  const target = await openTarget(await readConfigFile(workload(320)))
  const loaders: BatchLoader[] = []
  const marks: string[] = []
  const events = new EventEmitter()
  const run = new LiveRun(
    target,
    { stepMs: 10, memoryBudget: 2 ** 30 },
    async ({ config }, options) => loaders[loaders.push(await target.open(config, options)) - 1],
    (update) => void (update.mark ? marks.push(update.mark.label) : events.emit('update', update)),
  )
  const until = async (wanted: (update: Required<LiveUpdate>) => boolean): Promise<Required<LiveUpdate>> => {
    for await (const [update] of on(events, 'update')) if (update.assessment && wanted(update)) return update
    throw new Error('The updates ended.')
  }
  const edit = (changes: Partial<Config>) => run.setPipeline({ ...target, config: { ...target.config, ...changes } })
  const stop = new AbortController()
  const ended = run.run(stop.signal)

  await until(({ point }) => point.needed === 1600)
  edit({ batchSize: 8, prefetch: 2 })
  await until(({ point }) => point.needed === 800 && point.prefetch === 2)
  edit({ batchSize: 500, prefetch: 2 })
  await until(({ point }) => point.needed === 32_000)
  expect(loaders).toHaveLength(1)
  edit({ batchSize: 500, prefetch: 2, cache: 'encoded' })
  const { point, assessment } = await until((update) => update.assessment.settings.cache === 'encoded')
  stop.abort()
  await ended

  expect(marks).toEqual(['batch size 8, prefetch 2', 'batch size 500', 'cache encoded'])
  expect(loaders).toHaveLength(2)
  for (const loader of loaders) await expect(loader.plan(0)).rejects.toThrow(/closed|cancelled/)
  const record = liveRecord({ dataset: 'data', split: 'train' }, assessment, [point])
  expect(historyFormat.schema.parse(JSON.parse(JSON.stringify([record])))).toEqual([record])
})

it('ignores edits that the running split does not see', async () => {
  const before = { config: await readConfigFile(workload(16)), split: 'train', source: { splits: { train: {} } } }
  const edited = (changes: Partial<Config>) =>
    changeBetween(before, { ...before, config: { ...before.config, ...changes } })
  expect(edited({ splits: { val: { workers: 9 } }, pytorch: { numWorkers: 1, prefetchFactor: 2 } })).toBeUndefined()
  expect(edited({ splits: { train: { workers: 9 } } })).toEqual({ label: 'workers 9', live: { workers: 9 } })
  expect(edited({ dataset: { ...before.config.dataset, exclude: ['a'] } })).toEqual({ label: 'dataset' })
})
