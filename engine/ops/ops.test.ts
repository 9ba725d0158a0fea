import { describe, expect, it } from 'vitest'
import { parseSettings } from '../config/parse.js'
import { SharedMemoryDataset, Tensor, type DataLoaderOptions, type Dataset } from '../index.js'
import { collect, golden, loaderOf, moduleFile, numbers } from '../loader/testing/loaders.js'
import { Picture } from './picture/picture.js'
import { SampleContext } from './pipeline/context.js'
import { FieldPipeline } from './pipeline/pipeline.js'
import { planFields } from './pipeline/plan.js'
import { cropOf } from './pipeline/trail.js'

const vectors = golden('ops/golden/images.json')
const tensorOf = ({ dtype, shape, base64 }: Record<string, never>) =>
  new Tensor(dtype, shape, Buffer.from(base64, 'base64'))
const images = SharedMemoryDataset.from(
  vectors.inputs.map((input: never) => ({ image: tensorOf(input) })),
  { images: ['image'] },
)

function samples(dataset: Dataset, options: DataLoaderOptions) {
  const loader = loaderOf(dataset, { batchSize: 1, workers: 0, seed: vectors.seed, ...options })
  loader.setEpoch(vectors.epoch)
  return collect(loader)
}

describe('against torchvision', () => {
  for (const { ops, outputs } of vectors.pipelines) {
    it(JSON.stringify(ops), async () => {
      const batches = await samples(images, { transforms: { image: ops } })
      const resamples = ops.some(
        (op: Record<string, string>) => /resize/i.test(op.op) && op.interpolation !== 'nearest',
      )
      batches.forEach(({ image }, index) => {
        const expected = tensorOf(outputs[index])
        expect(image).toMatchObject({ dtype: expected.dtype, shape: [1, ...expected.shape] })
        const wanted = numbers(expected)
        const worst = Math.max(...numbers(image).map((value, at) => Math.abs(value - wanted[at])))
        const level = expected.dtype === 'uint8' ? 1 : 1 / 255 / 0.224
        expect(worst).toBeLessThanOrEqual((resamples ? level : 0) + 1e-5)
      })
    })
  }

  it('draws the same crops and flips', async () => {
    const settings = parseSettings({
      transforms: { image: [{ op: 'randomResizedCrop', size: 224 }, { op: 'randomHorizontalFlip' }] },
    })
    const [plan] = planFields([{ name: 'image', kind: 'image', dtype: 'uint8', shape: [3, null, null] }], settings)
    const pipeline = await FieldPipeline.create(plan)
    const context = new SampleContext(vectors.seed)
    const photo = Picture.fromTensor(Tensor.zeros('uint8', [3, 333, 500]))
    for (const [index, expected] of vectors.cropsOf333x500.entries()) {
      context.begin(vectors.epoch, index, 0)
      await pipeline.run(photo, context, () => undefined)
      const { top, left, height, width, flippedX } = cropOf(context.trails.get('image'))!
      expect([top, left, height, width, Number(flippedX)]).toEqual(expected)
    }
  })
})

it.each([
  { op: 'randomCrop', size: 4, padding: 1, fill: 256 },
  { op: 'randomErasing', p: 1, value: -1 },
] as const)('refuses a fill that would wrap around in $op', async (op) => {
  await expect(samples(images, { transforms: { image: [op] } })).rejects.toThrow(/Cannot fill uint8 pixels with/)
})

it('pads, trims and casts', async () => {
  const dataset = SharedMemoryDataset.from([
    { x: Tensor.from('int16', [1, 2, 3, 4], [2, 2]) },
    { x: Tensor.from('int16', [1, 2, 3, 4, 5, 6, 7, 8], [2, 4]) },
  ])
  const [{ x }] = await samples(dataset, {
    batchSize: 2,
    transforms: {
      x: [
        { op: 'padOrTrim', length: 3, value: -1 },
        { op: 'cast', dtype: 'float16' },
      ],
    },
  })
  expect(x).toMatchObject({ dtype: 'float16', shape: [2, 2, 3] })
  expect(numbers(x)).toEqual([1, 2, -1, 3, 4, -1, 1, 2, 3, 5, 6, 7])
})

it("runs a module on its own copy, with the sample's context", async () => {
  const file = moduleFile(`export default async (value, { index, epoch, random, options }) => {
    value.data.fill(9)
    return Float64Array.of(index, epoch, options.extra, random())
  }`)
  const before = numbers(images.get(0).image)
  const transforms = { image: [{ op: 'module' as const, path: file, options: { extra: 5 } }] }
  const [inline, threaded] = [await samples(images, { transforms }), await samples(images, { transforms, workers: 2 })]
  expect(numbers(inline[1].image).slice(0, 3)).toEqual([1, vectors.epoch, 5])
  expect(threaded).toEqual(inline)
  expect(numbers(images.get(0).image)).toEqual(before)
})

it('refuses ops that do not fit, naming the key', () => {
  const attempt = (transforms: object) => () => loaderOf(images, { transforms } as DataLoaderOptions)
  expect(attempt({ imgae: [{ op: 'resize', size: 3 }] })).toThrow(/"transforms.imgae".*Did you mean "image"/)
  expect(attempt({ image: [{ op: 'normalize', mean: [1, 2], std: 1 }] })).toThrow(
    /"transforms.image\[0\]".*2 values.*3 channels/,
  )
  expect(attempt({ image: [{ op: 'tokenize', path: 'x' }] })).toThrow(/cannot take a field of kind image/)
  expect(attempt({ image: [(value: unknown) => value] })).toThrow(/is a function[^]*op: "module"/)
})
