import fc from 'fast-check'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { samplerSchema, type SamplerConfigInput } from './registry.js'
import { randomSplit, sampleSeed, SharedMemoryDataset, stratifiedSplit, TensorDataset, type Dataset } from '../index.js'
import { collect, counting, epochIndices, golden, loaderOf, numbers } from '../loader/testing/loaders.js'
import { Generator, identity } from './generator.js'
import { Schedule } from '../loader/plan/schedule.js'
import drawEpoch from './epoch.js'

const vectors = golden('sampling/golden/samplers.json')

async function order(dataset: Dataset, options: object) {
  const loader = loaderOf(dataset, { seed: vectors.seed, workers: 0, ...options })
  loader.setEpoch(vectors.epoch)
  return (await epochIndices(loader)).flat()
}

function draws(given: SamplerConfigInput, n: number, rank = 0, worldSize = 1, seed = 0) {
  const population = {
    kept: identity(n),
    measures: Float64Array.from({ length: n }, (_, index) => 1 + ((index * 7) % 11)),
  }
  const sampler = samplerSchema.parse(given)
  const deal = new Schedule({ sampler, seed, batchSize: 3, dropLast: false }, population, { rank, worldSize }).deal()
  return drawEpoch({ sampler, population, seed, epoch: 0, stepSize: 3 * worldSize, deal, rank })
}

const samplers: SamplerConfigInput[] = [
  { kind: 'sequential' },
  { kind: 'shuffle' },
  { kind: 'blockShuffle', blockSize: 4, window: 2 },
  { kind: 'bucketed', field: 'x', poolBatches: 2 },
  { kind: 'weighted', weights: 'x', replacement: false },
]

describe('against PyTorch', () => {
  it('permutes as randperm', () => {
    expect([...new Generator(42).permutation(10)]).toEqual([2, 6, 1, 8, 4, 5, 0, 9, 3, 7])
  })

  it('orders and shards as DistributedSampler', async () => {
    for (const { n, worldSize, rank, shuffle, drop, order: expected } of vectors.distributed) {
      const sampler = { kind: shuffle ? 'shuffle' : 'sequential', shard: drop ? 'drop' : 'pad' }
      expect(await order(counting(n), { sampler, rank, worldSize })).toEqual(expected)
    }
  })

  it('draws as WeightedRandomSampler', async () => {
    const dataset = new TensorDataset({
      weight: Float64Array.from(vectors.weights),
      label: Int32Array.from(vectors.labels),
    })
    const weighted = { kind: 'weighted', weights: vectors.weights }
    expect(await order(dataset, { sampler: { ...weighted, numSamples: 400 } })).toEqual(vectors.withReplacement)
    const once = { ...weighted, weights: 'weight', numSamples: 25, replacement: false }
    expect(await order(dataset, { sampler: once })).toEqual(vectors.withoutReplacement)
    expect(await order(dataset, { sampler: { kind: 'classBalanced' } })).toEqual(vectors.classBalanced)
  })

  it('splits as random_split', async () => {
    const parts = randomSplit(counting(23), [0.5, 0.3, 0.2], { seed: 5 })
    const values = parts.map(async (part) =>
      (await collect(loaderOf(part, { workers: 0 }))).flatMap(({ x }) => numbers(x)),
    )
    expect(await Promise.all(values)).toEqual(vectors.randomSplit)
    expect(() => randomSplit(counting(5), [2, 2])).toThrow(/add up to 5/)
  })
})

describe('released orders', () => {
  it('keeps the seed of each sample', () => {
    for (const [seed, epoch, index, repeat, expected] of vectors.sampleSeeds)
      expect(sampleSeed(seed, epoch, index, repeat)).toBe(expected)
  })

  it('keeps the orders that PyTorch has no sampler for', () => {
    expect(draws(samplers[2], 14).indices.join()).toMatchInlineSnapshot(`"0,2,5,1,7,6,4,3,11,8,13,9,10,12"`)
    expect(draws(samplers[3], 14).indices.join()).toMatchInlineSnapshot(`"1,12,9,5,13,10,4,6,3,11,2,7,8,0"`)
  })
})

describe('sharding', () => {
  const setting = [
    fc.constantFrom(...samplers),
    fc.integer({ min: 1, max: 60 }),
    fc.integer({ min: 1, max: 7 }),
  ] as const
  const ranks = (worldSize: number) => [...Array(worldSize).keys()]

  it('gives every sample exactly once across ranks in exact mode', () => {
    const property = fc.property(...setting, fc.nat(), (sampler, n, world, seed) => {
      const all = ranks(world).flatMap((rank) => [
        ...draws({ ...sampler, shard: 'exact' }, n, rank, world, seed).indices,
      ])
      expect(all.sort((a, b) => a - b)).toEqual([...identity(n)])
    })
    fc.assert(property, { seed: 1, numRuns: 300 })
  })

  it('gives every rank as many samples in pad and drop mode', () => {
    const property = fc.property(...setting, (sampler, n, world) => {
      for (const rank of ranks(world)) {
        expect(draws({ ...sampler, shard: 'pad' }, n, rank, world).indices.length).toBe(Math.ceil(n / world))
        expect(draws({ ...sampler, shard: 'drop' }, n, rank, world).indices.length).toBe(Math.floor(n / world))
      }
    })
    fc.assert(property, { seed: 2 })
  })

  it('counts repeats across ranks', () => {
    expect(draws({ kind: 'sequential' }, 2, 4, 5)).toEqual({ indices: Uint32Array.of(0), repeats: Uint32Array.of(2) })
  })

  it('reports the true batch count', async () => {
    const mode = fc.constantFrom('pad' as const, 'drop' as const, 'exact' as const)
    const property = fc.asyncProperty(
      fc.nat(30),
      fc.integer({ min: 1, max: 9 }),
      fc.boolean(),
      mode,
      fc.nat(2),
      async (n, batchSize, dropLast, shard, rank) => {
        const loader = loaderOf(counting(n), {
          sampler: { kind: 'shuffle', shard },
          batchSize,
          dropLast,
          rank,
          worldSize: 3,
          workers: 0,
        })
        const batches = await epochIndices(loader)
        expect(batches.length).toBe(loader.length)
        const full = dropLast ? batches : batches.slice(0, shard === 'exact' ? -2 : -1)
        for (const batch of full) expect(batch.length).toBe(batchSize)
      },
    )
    await fc.assert(property, { seed: 3 })
  })
})

it('is in order with shuffle off, and in a new order each epoch with it on', async () => {
  const inOrder = [...identity(50)]
  expect((await epochIndices(loaderOf(counting(50), { shuffle: false }))).flat()).toEqual(inOrder)
  const loader = loaderOf(counting(50), { shuffle: true })
  const [first, second] = [(await epochIndices(loader)).flat(), (await epochIndices(loader)).flat()]
  expect(first).not.toEqual(inOrder)
  expect(second).not.toEqual(first)
  expect(first.toSorted((a, b) => a - b)).toEqual(inOrder)
})

it('draws a large epoch in another thread, with the same result', async () => {
  const loader = loaderOf(counting(250_000), { shuffle: true, batchSize: 100_000, workers: 0 })
  expect(Uint32Array.from((await epochIndices(loader)).flat()).join()).toBe(
    new Generator(0).permutation(250_000).join(),
  )
})

it('buckets by length, which cuts padding', async () => {
  const dataset = SharedMemoryDataset.from(
    Array.from({ length: 200 }, (_, index) => ({ x: new Int32Array(1 + ((index * 37) % 100)) })),
  )
  const cells = async (sampler: SamplerConfigInput) => {
    const batches = await collect(loaderOf(dataset, { sampler, batchSize: 8, collate: { kind: 'pad' }, workers: 0 }))
    return batches.reduce((sum, { x }) => sum + numbers(x).length, 0)
  }
  expect(await cells({ kind: 'bucketed', field: 'x' })).toBeLessThan(0.65 * (await cells({ kind: 'shuffle' })))
})

it('mixes only a few blocks at a time in a block shuffle', () => {
  const { indices } = draws({ kind: 'blockShuffle', blockSize: 10, window: 2 }, 100)
  for (let start = 0; start < 100; start += 20)
    expect(new Set(indices.slice(start, start + 20).map((index) => index / 10)).size).toBe(2)
})

it('refuses weights that cannot be drawn from', async () => {
  const attempt = (sampler: SamplerConfigInput) => collect(loaderOf(counting(3), { sampler, workers: 0 }))
  await expect(attempt({ kind: 'weighted', weights: [1, 2] })).rejects.toThrow(/2 entries for 3 samples/)
  await expect(attempt({ kind: 'weighted', weights: [0, 0, 0] })).rejects.toThrow(/No kept sample/)
  await expect(attempt({ kind: 'weighted', weights: 'x', replacement: false })).rejects.toThrow(/2 have a weight/)
  await expect(attempt({ kind: 'classBalanced' })).rejects.toThrow(/"sampler.field" names the field "label"/)
})

it('gives each part of a stratified split its share of every class', async () => {
  const dataset = new TensorDataset({
    label: Int32Array.from({ length: 100 }, (_, index) => Number(index >= 90)),
    x: identity(100),
  })
  const parts = await stratifiedSplit(dataset, [0.8, 0.2], { seed: 1 })
  const [train, test] = await Promise.all(
    parts.map(async (part) => (await collect(loaderOf(part, { batchSize: 100, workers: 0 })))[0]),
  )
  expect([train, test].map(({ label }) => numbers(label).filter(Boolean).length)).toEqual([8, 2])
  expect(new Set([...numbers(train.x), ...numbers(test.x)]).size).toBe(100)
  expect(parts.map(({ length }) => length)).toEqual([80, 20])
})

it.for([200_000_000, 2 ** 40])('refuses %i draws that would not fit in memory', (numSamples) => {
  vi.stubEnv('BATCHSCOPE_MEMORY_LIMIT', '500000000')
  onTestFinished(() => void vi.unstubAllEnvs())
  expect(() => loaderOf(counting(3), { sampler: { kind: 'classBalanced', field: 'x', numSamples } })).toThrow(
    expect.objectContaining({ code: 'MEMORY_LIMIT', details: { path: 'sampler.numSamples' } }),
  )
})
