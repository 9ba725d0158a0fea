import fc from 'fast-check'
import { expect, it } from 'vitest'
import { parseConfig } from '../../config/parse.js'
import { derivedKeys, settingsFor } from '../../config/split-settings.js'
import { openDataset, Tensor, type DataLoaderOptions } from '../../index.js'
import { AUGMENT, collect, digest, loaderOf, numbers, photoFolder } from '../../loader/testing/loaders.js'
import { batchOf } from '../testing/batches.js'

type BatchOps = DataLoaderOptions['batchTransforms']
const EITHER: BatchOps = [{ op: 'randomChoice', transforms: [{ op: 'mixUp', alpha: 0.2 }, { op: 'cutMix' }] }]
const filled = (level: number, side = 4) => Tensor.from('float32', Array(side * 5).fill(level), [1, side, 5])

it('gives each label the share that its image has', async () => {
  const mixes = fc.array(fc.record({ op: fc.constantFrom('mixUp', 'cutMix') }), { minLength: 1, maxLength: 2 })
  const property = fc.asyncProperty(fc.nat(), fc.integer({ min: 1, max: 5 }), mixes, async (seed, count, ops) => {
    // Two boxes overlap otherwise than their shares multiply, in torchvision too.
    fc.pre(ops.filter(({ op }) => op === 'cutMix').length < 2)
    const samples = Array.from({ length: count }, (_, label) => ({ image: filled(label), label }))
    const batchTransforms = ops.map((op) => ({ ...op, numClasses: 5 }))
    const { image, label } = (await batchOf(samples, { seed, batchTransforms })) as Record<string, Tensor>
    expect(label).toMatchObject({ dtype: 'float32', shape: [count, 5] })
    for (const row of samples.keys()) {
      const mean = numbers(image.row(row)).reduce((sum, level) => sum + level / 20, 0)
      expect(numbers(label.row(row)).reduce((sum, share, at) => sum + share * at, 0)).toBeCloseTo(mean, 4)
    }
  })
  await fc.assert(property, { seed: 1, numRuns: 25 })
})

it('mixes alike with any workers, anew in each epoch, and on from a saved state', async () => {
  const dataset = await openDataset(photoFolder(22))
  const options: DataLoaderOptions = { transforms: { image: AUGMENT }, batchTransforms: EITHER, batchSize: 4 }
  const inline = loaderOf(dataset, { ...options, workers: 0 })
  const [first, second] = [await collect(inline), await collect(inline)]
  expect(first[0].label).toMatchObject({ shape: [4, 2] })
  expect(numbers(first[2].label)).not.toEqual(numbers(second[2].label))
  const threaded = loaderOf(dataset, { ...options, workers: 2 })
  const seen = []
  for await (const batch of threaded) if (seen.push(batch) === 2) break
  seen.push(...(await collect(loaderOf(dataset, { ...options, workers: 0, state: threaded.state() }))))
  expect(seen.map(digest)).toEqual(first.map(digest))
})

it('is left out of an evaluation split', () => {
  const config = parseConfig({ version: 1, dataset: { path: '.' }, batchTransforms: EITHER })
  const source = { splits: { train: {}, val: {} } }
  expect(settingsFor(config, 'train', source).batchTransforms).toHaveLength(1)
  expect(settingsFor(config, 'val', source).batchTransforms).toEqual([])
  expect(derivedKeys(config, 'val', source)).toContain('batchTransforms')
})

const image = filled(0)
it.for<[string, object[], object, RegExp]>([
  ['no label', [{ image }], {}, /none among "image"/],
  ['a mask', [{ image, label: 0, mask: Tensor.zeros('int64', [4, 5]) }], {}, /"mask" would no longer/],
  [
    'padding',
    [
      { image, label: 0 },
      { image: filled(0, 3), label: 0 },
    ],
    { collate: { kind: 'pad' } },
    /padding of "image"/,
  ],
  ['a measurement', [{ image, label: 0.5 }], {}, /class number/],
  ['no class', [{ image, label: -1 }], {}, /Set "numClasses"/],
  [
    'too high a class',
    [{ image, label: 2 }],
    { batchTransforms: [{ op: 'cutMix', numClasses: 2 }] },
    /sample 0.* has 2.*0 to 1/,
  ],
  ['too few weights', [{ image, label: 0 }], { batchTransforms: [{ ...EITHER[0], p: [1] }] }, /one weight for each/],
])('refuses %s', async ([, samples, options, message]) => {
  await expect(batchOf(samples, { batchTransforms: EITHER, ...options })).rejects.toThrow(message)
})
