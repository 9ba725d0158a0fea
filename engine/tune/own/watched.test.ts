import path from 'node:path'
import { expect, it } from 'vitest'
import type { WatchedLoader, WatchReport } from '../../watch/report.js'
import { firstStep } from './watched.js'

const file = path.resolve('train.py')

function run(...loaders: Partial<WatchedLoader>[]): { report: WatchReport } {
  const usual = { batches: 10, batchSize: 8, target: null, source: { file, line: 1 }, role: 'training', name: 'loader' }
  return { report: { loaders: loaders.map((loader) => ({ ...usual, ...loader })) } as WatchReport }
}

it.each([
  ['train_loader', 20],
  ['make_loader', 20],
  ['make_val_loader', 5],
  ['extra', 7],
])('takes the step for %s from the latest run of its file', async (name, stepMs) => {
  const runs = [
    run({ stepMs: 1, source: { file: path.resolve('other.py'), line: 1 } }),
    run({ stepMs: 2, batches: 1 }),
    run(
      { stepMs: 5, role: 'evaluation' },
      { stepMs: 20, name: 'train_loader' },
      { stepMs: 7, name: 'extra', role: 'unknown' },
    ),
    run({ stepMs: 3 }),
  ]
  expect(await firstStep(runs, { file, name })).toMatchObject({ stepMs, batchSize: 8 })
})

it('does not guess between two loaders that train', async () => {
  expect(await firstStep([run({ stepMs: 1 }, { stepMs: 2, name: 'other' })], { file, name: 'make' })).toBeUndefined()
})
