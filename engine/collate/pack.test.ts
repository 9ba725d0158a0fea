import fc from 'fast-check'
import { expect, it } from 'vitest'
import { SharedMemoryDataset, type Batch, type DataLoaderOptions, type Tensor } from '../index.js'
import { collect, digest, loaderOf, numbers } from '../loader/testing/loaders.js'
import { packRows } from '../sampling/packs.js'

const LENGTH = 16
const tokensOf = (index: number) => Array.from({ length: 1 + ((index * 7) % 13) }, (_, at) => 100 * index + at + 1)
const dataset = SharedMemoryDataset.from(
  Array.from({ length: 40 }, (_, index) => {
    const ids = Int32Array.from(tokensOf(index))
    return { input_ids: ids, labels: ids, name: `sample ${index}` }
  }),
)

function packing(options: DataLoaderOptions = {}, length = LENGTH) {
  return loaderOf(dataset, { collate: { kind: 'pack', length }, batchSize: 3, workers: 0, shuffle: true, ...options })
}

it('puts each sample in one row, and leaves at most one row half empty', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 0, max: LENGTH }), { maxLength: 80 }), (lengths) => {
      const kept = Uint32Array.from(lengths, (_, at) => 2 * at)
      const { members, starts } = packRows(kept, lengths, LENGTH)
      expect(members.toSorted()).toEqual(kept)
      const used = [...starts.subarray(1)].map((end, row) =>
        members.subarray(starts[row], end).reduce((sum, index) => sum + lengths[index / 2], 0),
      )
      expect(Math.max(0, ...used)).toBeLessThanOrEqual(LENGTH)
      expect(used.filter((tokens) => tokens <= LENGTH / 2).length).toBeLessThanOrEqual(1)
    }),
    { seed: 21 },
  )
})

function checkRows(batch: Batch): number[] {
  const [indices, rows] = [batch.__index__, batch.__row__].map(numbers)
  expect(batch.name).toEqual(indices.map((index) => `sample ${index}`))
  for (const row of new Set(rows)) {
    const samples = indices.filter((_, at) => rows[at] === row).map(tokensOf)
    const filled = (values: number[], padding: number) => [
      ...values,
      ...Array<number>(LENGTH - values.length).fill(padding),
    ]
    const entries = [batch.input_ids, batch.labels, batch.position_ids].map((entry) =>
      numbers((entry as Tensor).row(row)),
    )
    expect(entries).toEqual([
      filled(samples.flat(), 0),
      filled(
        samples.flatMap((ids) => ids.with(0, -100)),
        -100,
      ),
      filled(
        samples.flatMap((ids) => [...ids.keys()]),
        0,
      ),
    ])
  }
  return indices
}

it('loses no token, and gives every rank as many steps', async () => {
  const epochs = await Promise.all([0, 1, 2, 3].map((rank) => collect(packing({ rank, worldSize: 4 }))))
  expect(new Set(epochs.map(({ length }) => length)).size).toBe(1)
  expect(new Set(epochs.flat().flatMap(checkRows)).size).toBe(dataset.length)
})

it('resumes exactly, and on other ranks with the rows that are left', async () => {
  const first = packing()
  const whole = await collect(packing())
  for await (const batch of first) if (digest(batch) === digest(whole[1])) break
  const state = first.state()
  expect((await collect(packing({ state }))).map(digest)).toEqual(whole.slice(2).map(digest))
  const shared = await Promise.all([0, 1].map((rank) => collect(packing({ state, rank, worldSize: 2 }))))
  expect(shared.flat().flatMap(checkRows).sort()).toEqual(whole.slice(2).flatMap(checkRows).sort())
  await expect(collect(packing({ state }, LENGTH + 3))).rejects.toThrow(/packed into other rows/)
})

it('says what it needs', async () => {
  expect(() => packing().length).toThrow(/prepare/)
  await expect(packing({}, 12).prepare()).rejects.toThrow(
    /too short for 3 samples: sample 11 has 13 tokens[^]*maxLength/,
  )
  const sampler = { kind: 'bucketed', field: 'input_ids' } as const
  await expect(packing({ shuffle: false, sampler }).prepare()).rejects.toThrow(/draws whole rows/)
})
