import fc from 'fast-check'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { parseConfig, parseSettings } from '../config/parse.js'
import {
  moduleDataset,
  openDataset,
  openLoader,
  SharedMemoryDataset,
  subset,
  Tensor,
  TensorDataset,
  type DataLoaderOptions,
} from '../index.js'
import { EpochLoader } from './epoch-loader.js'
import { openBatchLoader } from './open.js'
import { planLoader } from './plan/loader-plan.js'
import {
  AUGMENT,
  collect,
  counting,
  digest,
  epochIndices,
  loaderOf,
  moduleFile,
  numbers,
  photoFolder,
} from './testing/loaders.js'

const folder = photoFolder(22)
const photos = await openDataset(folder)
const augmented: DataLoaderOptions = { transforms: { image: AUGMENT }, shuffle: true, batchSize: 5 }

async function twoEpochs(options: DataLoaderOptions) {
  const loader = loaderOf(photos, { ...augmented, ...options })
  return [...(await collect(loader)), ...(await collect(loader))].map(digest)
}

function batchLoaderOf(length: number, settings: object) {
  const batchLoader = new EpochLoader(planLoader(counting(length).describe(), parseSettings(settings), {}), {})
  onTestFinished(() => batchLoader.close())
  return batchLoader
}

const expected = await (async () => {
  const loader = await openLoader({
    version: 1,
    dataset: { path: folder },
    transforms: { image: AUGMENT },
    sampler: { kind: 'shuffle' },
    batchSize: 5,
    workers: 0,
  })
  const digests: string[] = []
  for (let epoch = 0; epoch < 2; epoch++) for await (const batch of loader) digests.push(digest(batch))
  return digests
})()

it('gathers the rows of a subset of a subset', async () => {
  const [batch] = await collect(loaderOf(subset(subset(counting(10), [9, 7, 5, 3]), [3, 0, 0, 2])))
  expect([numbers(batch.x), numbers(batch.__index__)]).toEqual([
    [3, 9, 9, 5],
    [0, 1, 2, 3],
  ])
})

describe('the same bytes', () => {
  it('differ from batch to batch', () => expect(new Set(expected).size).toBe(10))

  // Batches are hashed only after both epochs, so this also shows that a kept batch is never overwritten.
  it.for([0, 1, 2, 4])('come from %i workers', async (workers) => {
    expect(await twoEpochs({ workers, prefetch: 1 + workers })).toEqual(expected)
  })

  it.for(['encoded', 'decoded', 'shared'] as const)('come from the %s cache, whole or partial', async (cache) => {
    expect(await twoEpochs({ cache })).toEqual(expected)
    expect(await twoEpochs({ cache, cacheBytes: 20_000 })).toEqual(expected)
  })

  it('come as lent views', async () => {
    const digests = []
    for await (const batch of loaderOf(photos, { ...augmented, reuseBuffers: true })) {
      expect((batch.image as Tensor).bytes.buffer).toBeInstanceOf(SharedArrayBuffer)
      digests.push(digest(batch))
    }
    expect(digests).toEqual(expected.slice(0, 5))
  })

  it('come from gathering rows in bulk and one by one', async () => {
    const image = Tensor.from(
      'uint8',
      Array.from({ length: 900 * 147 }, (_, at) => (at * 31) % 256),
      [900, 3, 7, 7],
    )
    const rows = Array.from({ length: 900 }, (_, index) => ({ image: image.row(index) }))
    const options = { transforms: { image: [AUGMENT[2]] }, shuffle: true, batchSize: 700 }
    const [bulk, single] = [
      new TensorDataset({ image }, { images: ['image'] }),
      SharedMemoryDataset.from(rows, { images: ['image'] }),
    ]
    expect((await collect(loaderOf(bulk, options))).map(digest)).toEqual(
      (await collect(loaderOf(single, options))).map(digest),
    )
  })
})

it('gives uint8 images and int64 labels, and measures every stage', async () => {
  const loader = loaderOf(photos, { transforms: { image: [{ op: 'centerCrop', size: 8 }] }, batchSize: 20 })
  const [first, last] = await collect(loader)
  expect(first).toMatchObject({
    image: { dtype: 'uint8', shape: [20, 3, 8, 8] },
    label: { dtype: 'int64', shape: [20] },
  })
  expect([numbers(last.label), numbers(last.__index__)]).toEqual([
    [1, 1],
    [20, 21],
  ])
  const { stageMs, samples, consumerWaitMs } = loader.metrics()
  expect(samples).toBe(22)
  for (const time of [...Object.values(stageMs), consumerWaitMs]) expect(time).toBeGreaterThan(0)
})

it('fills the cache once for all workers, within its budget', async () => {
  const whole = loaderOf(photos, { ...augmented, cache: 'decoded' })
  await collect(whole)
  await collect(whole)
  expect(whole.metrics().cache).toMatchObject({ misses: 22, samples: 22 })
  const capped = loaderOf(photos, { ...augmented, cache: 'decoded', cacheBytes: 30_000 })
  await collect(capped)
  expect(capped.metrics().cache.bytes).toBeLessThanOrEqual(30_000)
  expect(capped.metrics().cache.samples).toBeGreaterThan(0)
})

it('delivers in order when early samples finish last', async () => {
  const slowFirst = moduleFile(
    'export default (x, { index }) => new Promise((done) => setTimeout(done, index < 2 ? 60 : 0, x))',
  )
  const batches = await collect(
    loaderOf(counting(12), { batchSize: 2, workers: 4, transforms: { x: [{ op: 'module', path: slowFirst }] } }),
  )
  expect(batches.flatMap(({ x }) => numbers(x))).toEqual([...Array(12).keys()])
})

it('never has more than `prefetch` batches in flight under a stalled consumer', async () => {
  const property = fc.asyncProperty(
    fc.integer({ min: 1, max: 6 }),
    fc.nat(2),
    fc.integer({ min: 1, max: 5 }),
    async (prefetch, workers, taken) => {
      const loader = loaderOf(counting(200), { batchSize: 4, prefetch, workers })
      const batches = loader[Symbol.asyncIterator]()
      for (let count = 0; count < taken; count++) {
        await batches.next()
        expect(loader.metrics().inFlight).toBeLessThanOrEqual(prefetch)
      }
      await vi.waitFor(() => expect(loader.metrics().queueDepth).toBe(prefetch), { timeout: 60_000, interval: 5 })
      await loader.close()
      expect(loader.metrics().processed).toBe(4 * (taken + prefetch))
    },
  )
  await fc.assert(property, { seed: 5, numRuns: 10 })
})

it.each([0, 2])('fills up with large batches too, once the consumer stalls, with %i workers', async (workers) => {
  const transforms = { x: [{ op: 'padOrTrim' as const, length: 2 ** 16 }] }
  const loader = loaderOf(new TensorDataset({ x: Tensor.zeros('float32', [320, 1]) }), {
    transforms,
    workers,
    prefetch: 5,
  })
  await loader[Symbol.asyncIterator]().next()
  await vi.waitFor(() => expect(loader.metrics().queueDepth).toBe(5), { timeout: 60_000, interval: 5 })
  expect(loader.metrics().processed).toBe(32 * 6)
})

it('keeps a fixed pool of slots, also for batches of varying size', async () => {
  const loader = loaderOf(photos, { collate: { kind: 'pad' }, batchSize: 2, prefetch: 2, shuffle: true })
  const largestBatch = 2 * 3 * 62 * 56
  for (let epoch = 0; epoch < 6; epoch++)
    for await (const _batch of loader) expect(loader.metrics().slotBytes).toBeLessThan(4 * 2 * largestBatch)
  expect(loader.metrics().slotBytes).toBeGreaterThan(0)
})

it('goes on without a gap or a repeat while workers and prefetch change', async () => {
  const batchLoader = batchLoaderOf(60, { batchSize: 3, sampler: { kind: 'shuffle' } })
  const seen = []
  for await (const batch of batchLoader.lend()) {
    seen.push(...numbers(batch.values.x))
    batch.release()
    if (batch.number % 3 === 0)
      await batchLoader.update({ workers: batch.number % 4, prefetch: 1 + (batch.number % 5) })
  }
  expect(seen).toEqual([...(await batchLoader.plan(0)).indices])
})

it('goes on from the next sample when the batch size changes', async () => {
  const batchLoader = batchLoaderOf(20, { batchSize: 4 })
  const sizes = []
  for await (const batch of batchLoader.lend()) {
    sizes.push([numbers(batch.values.x)[0], batch.size])
    batch.release()
    if (sizes.length === 2) await batchLoader.update({ batchSize: 8 })
  }
  expect(sizes).toEqual([
    [0, 4],
    [4, 4],
    [8, 8],
    [16, 4],
  ])
})

it('leaves out exclusions, keeps indices, and warns of one that matches nothing', async () => {
  const dataset = { path: folder, fields: ['label'], exclude: ['cat/001.jpg', 'cat/none.jpg'] }
  const loader = await openLoader({ version: 1, dataset, batchSize: 3, workers: 0 })
  expect((await epochIndices(loader))[0]).toEqual([0, 2, 3])
  expect(loader.warnings).toEqual([expect.stringContaining('cat/none.jpg')])
})

it('previews any batch with its crops, as the stream gives it', async () => {
  const config = parseConfig({
    version: 1,
    dataset: { path: folder },
    transforms: { image: AUGMENT },
    sampler: { kind: 'shuffle' },
    batchSize: 5,
  })
  const batchLoader = await openBatchLoader(config, { recordCrops: true })
  onTestFinished(() => batchLoader.close())
  const batch = await batchLoader.peek(1, 2)
  expect(digest(batch.values as never)).toBe(expected[7])
  for (const crop of batch.crops.image) expect(crop!.left + crop!.width).toBeLessThanOrEqual(crop!.sourceWidth)
  expect(batch.crops.image).toHaveLength(5)
  expect(batchLoader.state()).toMatchObject({ epoch: 0, batch: 0 })
})

it('takes its rank from the environment', async () => {
  vi.stubEnv('RANK', '1').stubEnv('WORLD_SIZE', '2')
  onTestFinished(() => void vi.unstubAllEnvs())
  expect(await epochIndices(loaderOf(counting(4), { workers: 0 }))).toEqual([[1, 3]])
  vi.stubEnv('RANK', undefined)
  expect(() => loaderOf(counting(4))).toThrow(/RANK is not set/)
  expect(() => loaderOf(counting(4), { rank: 2, worldSize: 2 })).toThrow(/Rank 2 is outside/)
})

it('never overwrites tensors inside a field that batches as a list', async () => {
  const file = moduleFile(`export default {
    length: 8, fields: [{ name: 'notes', kind: 'json' }], get: (index) => ({ notes: Float32Array.of(index) }) }`)
  const batches = await collect(loaderOf(await moduleDataset(file), { batchSize: 1, workers: 0, prefetch: 1 }))
  expect(batches.flatMap(({ notes }) => (notes as unknown as Tensor[]).flatMap(numbers))).toEqual([
    0, 1, 2, 3, 4, 5, 6, 7,
  ])
})

it('takes from the environment whichever of rank and world size is not given', async () => {
  vi.stubEnv('RANK', '1').stubEnv('WORLD_SIZE', '2')
  onTestFinished(() => void vi.unstubAllEnvs())
  const share = (options: DataLoaderOptions) => epochIndices(loaderOf(counting(4), { workers: 0, ...options }))
  expect(await share({ worldSize: 2 })).toEqual([[1, 3]])
  expect(await share({ rank: 0 })).toEqual([[0, 2]])
  expect(await share({ worldSize: 1 })).toEqual([[0, 1, 2, 3]])
})

it('refuses an option that openLoader would ignore', async () => {
  const open = (options: object) => openLoader({ version: 1, dataset: { path: '.' } }, options)
  await expect(open({ world_size: 2 })).rejects.toThrow('Did you mean "worldSize"?')
  await expect(open({ batchSize: 2 })).rejects.toThrow('Set it in the config')
})
