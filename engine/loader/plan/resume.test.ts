import fc from 'fast-check'
import { expect, it } from 'vitest'
import { openDataset, type DataLoaderOptions, type Loader } from '../../index.js'
import { AUGMENT, collect, counting, digest, epochIndices, loaderOf, photoFolder } from '../testing/loaders.js'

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
