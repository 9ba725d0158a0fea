import { writeFileSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { describe, expect, it, onTestFinished } from 'vitest'
import { parseSettings } from '../../config/parse.js'
import { npyFile } from '../../formats/testing/builders.js'
import { openDataset, openLoader, type Config, type DataLoaderOptions, type LoaderState } from '../../index.js'
import { scratchFolder } from '../../testing/environment.js'
import { Loader } from '../data-loader.js'
import { EpochLoader } from '../epoch-loader.js'
import { AUGMENT, collect, counting, digest, epochIndices, loaderOf, photoFolder } from '../testing/loaders.js'
import { planLoader } from './loader-plan.js'

const photos = await openDataset(photoFolder(11))

async function untilEpoch(loader: Loader, end: number, onBatch = () => {}) {
  const digests = []
  while (loader.epoch < end) {
    for await (const batch of loader) {
      digests.push(digest(batch))
      onBatch()
    }
  }
  return digests
}

it('gives the same stream from any resume point, with any worker count', async () => {
  const sampler = fc.constantFrom<DataLoaderOptions['sampler']>(
    { kind: 'shuffle' },
    { kind: 'blockShuffle', blockSize: 3 },
    { kind: 'weighted', weights: Array(11).fill(1) },
  )
  const property = fc.asyncProperty(
    sampler,
    fc.nat(),
    fc.integer({ min: 1, max: 5 }),
    fc.nat(),
    fc.nat(2),
    fc.nat(1),
    async (sampler, seed, batchSize, point, workers, rank) => {
      const options = { sampler, seed, batchSize, rank, worldSize: 2, transforms: { image: AUGMENT } }
      const whole = loaderOf(photos, { ...options, workers: 0 })
      const states = [JSON.stringify(whole.state())]
      const stream = await untilEpoch(whole, 3, () => void states.push(JSON.stringify(whole.state())))
      const consumed = point % states.length
      const resumed = loaderOf(photos, { ...options, workers, state: JSON.parse(states[consumed]) })
      expect(await untilEpoch(resumed, 3)).toEqual(stream.slice(consumed))
      await resumed.close()
    },
  )
  await fc.assert(property, { seed: 6, numRuns: 20 })
})

it('counts consumed batches, after a break too, while the next iteration is the next epoch', async () => {
  const loader = loaderOf(counting(10), { batchSize: 2 })
  for await (const _batch of loader) if (loader.state().batch === 2) break
  expect(loader.state()).toMatchObject({ epoch: 0, batch: 2 })
  expect(loader.epoch).toBe(1)
  expect(await collect(loader)).toHaveLength(5)
  expect(loader.state()).toMatchObject({ epoch: 2, batch: 0 })
})

it('keeps a resumed position through setEpoch of that same epoch', async () => {
  const first = loaderOf(counting(6), { batchSize: 2, workers: 0 })
  const state = { ...first.state(), epoch: 4, batch: 2 }
  first.loadState(state)
  first.setEpoch(4)
  expect(await epochIndices(first)).toEqual([[4, 5]])
  first.loadState(state)
  first.setEpoch(5)
  expect(await epochIndices(first)).toHaveLength(3)
})

it.for([
  [counting(11), {}, /another dataset/],
  [counting(10), { seed: 1 }, /its seed is 0, and this loader's is 1/],
  [counting(10), { batchSize: 5 }, /batchSize/],
  [counting(10), { shuffle: true }, /another sampler/],
  [counting(10), { state: { version: 3 } as never }, /Update Batchscope/],
  [counting(10), { state: 'text' as never }, /not a loader state/],
] as const)('refuses a state that does not fit: %#', ([dataset, options, message]) => {
  const state = loaderOf(counting(10)).state()
  expect(() => loaderOf(dataset, { state, ...options })).toThrow(
    expect.objectContaining({ code: 'STATE_MISMATCH', message: expect.stringMatching(message) }),
  )
})

it('shares the rest of an epoch among ranks that it learns of after the state', async () => {
  const options = { batchSize: 2, workers: 0 }
  const before = loaderOf(counting(11), { ...options, rank: 0, worldSize: 2 })
  for await (const _batch of before) break
  const plan = planLoader(counting(11).describe(), parseSettings(options), {})
  const loader = new EpochLoader(plan, { state: before.state() })
  onTestFinished(() => loader.close())
  expect(loader.state()).toEqual(before.state())
  loader.setRanks({ rank: 2, worldSize: 3 })
  expect([loader.batchesLeft, loader.length]).toEqual([2, 2])
  const after = new Loader(loader)
  expect(await epochIndices(after)).toEqual([[6], [9]])
  expect(await epochIndices(after)).toEqual([
    [2, 5],
    [8, 0],
  ])
})

describe('a version 1 state, as released code saved it on two ranks', () => {
  const rows = ['x', ...Array(13).keys(), ''].join('\n')
  const dataset = { path: scratchFolder({ 'train.csv': rows, 'val.csv': rows }) }
  const saved = { version: 1, epoch: 1, batch: 1, seed: 4, batchSize: 3, worldSize: 2, dataset: '567f115bc63e7e1f' }
  const shuffled = { sampler: { kind: 'shuffle' } }

  it.for([
    ['train', shuffled, { order: '1727d9b7c29b8927' }, '[[[0,5,3],[6]],[[4,9,10],[1]]]'],
    ['train', shuffled, { order: '1727d9b7c29b8927' }, '[[[0,4,5],[9,3,10],[6]]]'],
    ['train', { sampler: { kind: 'shuffle', shard: 'exact' } }, { batch: 2, order: '692222e452aa306a' }, '[[[6]],[]]'],
    [
      'val',
      { splits: { val: { sampler: { kind: 'sequential' } } } },
      { order: 'bdc59281f3cf1126' },
      '[[[6,8,10],[12]],[[7,9],[11]]]',
    ],
  ] as const)('resumes %s with %j', async ([split, settings, place, expected]) => {
    const config = { version: 1, dataset, seed: 4, batchSize: 3, workers: 0, ...settings } as Config
    const ranks: unknown[] = JSON.parse(expected)
    const shares = ranks.map(async (_, rank) => {
      const state = { ...saved, ...place } as LoaderState
      const loader = await openLoader(config, { split, rank, worldSize: ranks.length, state })
      onTestFinished(() => loader.close())
      return epochIndices(loader)
    })
    expect(await Promise.all(shares)).toEqual(ranks)
  })
})

it('refuses a state after a label in the middle of a file has changed', async () => {
  const labels = new Uint8Array(300_000)
  const folder = scratchFolder({ 'x.npy': npyFile([labels.length], labels), 'y.npy': npyFile([labels.length], labels) })
  const state = loaderOf(await openDataset(folder)).state()
  writeFileSync(path.join(folder, 'y.npy'), npyFile([labels.length], labels.with(150_000, 1)))
  const changed = await openDataset(folder)
  expect(() => loaderOf(changed, { state })).toThrow(/the dataset has changed/)
})
