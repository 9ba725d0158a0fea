import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { describe, expect, it } from 'vitest'
import {
  concat,
  DataLoader,
  moduleDataset,
  openDataset,
  SharedMemoryDataset,
  subset,
  Tensor,
  TensorDataset,
} from '../index.js'
import { collect, counting, libraryUrl, loaderOf, moduleFile, numbers, photoFolder } from '../loader/testing/loaders.js'

describe('SharedMemoryDataset', () => {
  const samples = Array.from({ length: 9 }, (_, index) => ({
    wave: Tensor.from('float32', Array(index * 2).fill(index), [2, index]),
    code: Tensor.from('qint8', [index], [1], { scale: 0.5, zeroPoint: 1 }),
    weight: index / 2,
    name: `sample ü${index}`,
  }))
  const dataset = SharedMemoryDataset.from(samples, { segmentBytes: 64 })

  it('holds tensors of varying shapes across segments, and reads them as views', () => {
    samples.forEach((sample, index) => expect(dataset.get(index)).toEqual(sample))
    const bufferOf = (index: number) => (dataset.get(index).wave as Tensor).bytes.buffer
    expect(bufferOf(8)).toBeInstanceOf(SharedArrayBuffer)
    expect(bufferOf(8)).toBe(bufferOf(8))
    expect(bufferOf(8)).not.toBe(bufferOf(1))
    expect(dataset.fields.map(({ dtype, shape }) => [dtype, shape])).toEqual([
      ['float32', [2, null]],
      ['qint8', [1]],
      ['float64', []],
      ['string', []],
    ])
  })

  it('loads in workers, keeping each declared dtype', async () => {
    const [batch] = await collect(loaderOf(subset(dataset, [2, 0]), { collate: { kind: 'pad' } }))
    expect(batch).toMatchObject({
      weight: Tensor.from('float64', [1, 0]),
      name: ['sample ü2', 'sample ü0'],
      wave: { shape: [2, 2, 2] },
    })
    expect(numbers((batch.code as Tensor).dequantize())).toEqual([0.5, -0.5])
  })

  it('is the same memory in another thread', async () => {
    const own = SharedMemoryDataset.from([{ x: Int32Array.of(1, 2) }])
    const file = moduleFile(`import { workerData } from 'node:worker_threads'
      import { SharedMemoryDataset } from ${JSON.stringify(libraryUrl)}
      SharedMemoryDataset.attach(workerData).get(0).x.data[1] = 42`)
    await once(new Worker(file, { workerData: own.describe() }), 'exit')
    expect(numbers(own.get(0).x)).toEqual([1, 42])
  })

  it('gives the index and the size when out of range', () => {
    for (const index of [9, -1, 0.5])
      expect(() => dataset.get(index)).toThrow(`Index ${index} is out of range for a dataset of size 9`)
  })

  it('may be empty', async () => {
    const loader = loaderOf(SharedMemoryDataset.from([]), { shuffle: true })
    expect([loader.length, await collect(loader)]).toEqual([0, []])
  })

  it('refuses samples whose fields differ', () => {
    expect(() => SharedMemoryDataset.from([{ a: 1 }, { b: 1 }])).toThrow(/"a" of sample 1 is missing/)
  })
})

it('refuses tensors with different numbers of rows', () => {
  expect(() => new TensorDataset({ x: new Int8Array(2), y: new Int8Array(3) })).toThrow(/"y" is 3, and "x" has 2 rows/)
})

it('takes subsets and concatenates', async () => {
  const joined = concat([subset(counting(5), [4, 2]), counting(0), counting(2)])
  expect(numbers((await collect(loaderOf(joined)))[0].x)).toEqual([4, 2, 0, 1])
  expect(numbers((await joined.get(1)).x)).toEqual([2])
  expect(() => subset(joined, [4])).toThrow(/size 4/)
  expect(() => concat([joined, new TensorDataset({ y: new Int8Array(1) })])).toThrow(/same fields/)
})

it('decodes a sample of an opened dataset, through a subset too', async () => {
  const photos = await openDataset(photoFolder(4), { exclude: ['cat/000.jpg'] })
  expect(photos.length).toBe(3)
  expect(await photos.get(0)).toMatchObject({ image: { dtype: 'uint8', shape: [3, 45, 47] }, label: 0n })
})

describe("a user's own dataset", () => {
  it('runs in the workers', async () => {
    const file = moduleFile(`import { isMainThread } from 'node:worker_threads'
      export default class { constructor({ length }) { this.length = length }
        async get(index) { return [{ dtype: 'float32', shape: [1], data: Float32Array.of(index) }, isMainThread] } }`)
    const [batch] = await collect(loaderOf(await moduleDataset(file, { length: 3 })))
    const [values, onMain] = batch as unknown as Tensor[]
    expect([values, onMain]).toEqual([Tensor.from('float32', [0, 1, 2], [3, 1]), Tensor.from('bool', [0, 0, 0])])
  })

  it('is held to the fields that it declares', async () => {
    const file = moduleFile(
      "export default { length: 2, fields: [{ name: 'y', kind: 'label' }], get: (index) => ({ y: index / 2 }) }",
    )
    await expect(collect(loaderOf(await moduleDataset(file)))).rejects.toThrow(
      /sample 1: it is 0.5, and the field is declared as int64/,
    )
  })

  it('is refused as a closure, with a pointer to modules', () => {
    expect(() => new DataLoader({ length: 1, get: () => 1 } as never)).toThrow(/moduleDataset/)
  })
})

describe("what the user's code returns", () => {
  it('takes the new data of a spread tensor', async () => {
    const path = moduleFile('export default (value) => ({ ...value, data: value.data.map((x) => x + 10) })')
    const [{ x }] = await collect(loaderOf(counting(2), { workers: 0, transforms: { x: [{ op: 'module', path }] } }))
    expect(numbers(x)).toEqual([10, 11])
  })

  it('is refused when its data is not of its dtype', () => {
    const x = { dtype: 'float32', shape: [1], data: Int32Array.of(1) }
    expect(() => SharedMemoryDataset.from([{ x }])).toThrow(/float32.*int32/)
  })

  it('stays a record when it holds more than a tensor', async () => {
    const file = moduleFile(
      'export default { length: 1, get: () => ({ data: Int32Array.of(1), shape: [1], label: 2 }) }',
    )
    expect((await moduleDataset(file)).fields.map(({ name }) => name)).toEqual(['data', 'shape', 'label'])
  })

  it('keeps bytes as bytes through a collator', async () => {
    const path = moduleFile('export default (samples) => ({ file: samples.map(({ file }) => file) })')
    const dataset = SharedMemoryDataset.from([{ file: Buffer.of(7) }])
    const [{ file }] = await collect(loaderOf(dataset, { workers: 0, collate: { kind: 'module', path } }))
    expect(file).toEqual([Uint8Array.of(7)])
  })
})

it('refuses an image field that does not exist, since normalize would then not scale it', () => {
  const image = Tensor.zeros('uint8', [1, 1, 2, 2])
  expect(() => new TensorDataset({ image }, { images: ['images'] })).toThrow('Did you mean "image"?')
  expect(() => SharedMemoryDataset.from([{ image }], { images: ['images'] })).toThrow('Did you mean "image"?')
})
