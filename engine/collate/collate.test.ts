import { describe, expect, it } from 'vitest'
import { collate, SharedMemoryDataset, stack, Tensor } from '../index.js'
import { collect, counting, loaderOf, moduleFile, numbers } from '../loader/testing/loaders.js'

const matrix = Tensor.from('float32', [1, 2, 3, 4, 5, 6], [2, 3])

it('adds a leading dimension', () => {
  expect(stack([matrix, matrix]).shape).toEqual([2, 2, 3])
  expect(stack([matrix])).toEqual(matrix.reshape([1, 2, 3]))
  expect(stack([Tensor.from('int8', [1], []), Tensor.from('int8', [2], [])])).toEqual(Tensor.from('int8', [1, 2]))
})

it.for([
  [matrix.reshape([3, 2]), 'sample 1 is 3×2, sample 0 is 2×3'],
  [matrix.reshape([6]), 'sample 1 is 6, sample 0 is 2×3'],
  [matrix.cast('int32'), 'sample 1 is int32, sample 0 is float32'],
  [null, 'sample 1 is missing, sample 0 is a tensor'],
] as const)('names the field and both samples of a mismatch: %#', ([odd, message]) => {
  expect(() => collate([{ a: { x: matrix } }, { a: { x: odd } }])).toThrow(`Cannot stack field "a.x": ${message}`)
})

it('refuses an empty batch', () => {
  expect(() => stack([])).toThrow(/empty batch/)
  expect(() => collate([])).toThrow(/empty batch/)
})

it('collates scalars, text, records and tuples as PyTorch does', () => {
  const sample = (n: number) => ({
    n,
    f: n / 2,
    on: n > 1,
    text: `t${n}`,
    pair: [n, 'x'],
    deep: { big: 2n ** 60n + BigInt(n) },
  })
  expect(collate([sample(1), sample(2)])).toEqual({
    n: Tensor.from('int64', [1, 2]),
    f: Tensor.from('float64', [0.5, 1]),
    on: Tensor.from('bool', [false, true]),
    text: ['t1', 't2'],
    pair: [Tensor.from('int64', [1, 2]), ['x', 'x']],
    deep: { big: Tensor.from('int64', [2n ** 60n + 1n, 2n ** 60n + 2n]) },
  })
})

describe('padding', () => {
  it('returns lengths and a mask', () => {
    expect(
      collate([{ x: Int32Array.of(1) }, { x: Int32Array.of(2, 3) }, { x: Int32Array.of() }], {
        pad: true,
        padValue: -1,
      }),
    ).toEqual({
      x: Tensor.from('int32', [1, -1, 2, 3, -1, -1], [3, 2]),
      x__lengths: Tensor.from('int64', [1, 2, 0]),
      x__mask: Tensor.from('bool', [1, 0, 1, 1, 0, 0], [3, 2]),
    })
  })

  it('pads images on both axes, and leaves fixed fields alone', async () => {
    const samples = [
      [1, 1, 2],
      [1, 2, 1],
    ].map((shape) => ({ image: Tensor.from('uint8', [7, 8], shape), fixed: matrix }))
    const [batch] = await collect(
      loaderOf(SharedMemoryDataset.from(samples, { images: ['image'] }), { collate: { kind: 'pad' } }),
    )
    expect(Object.keys(batch)).toEqual(['image', 'image__lengths', 'image__mask', 'fixed', '__index__'])
    expect(batch.image).toEqual(Tensor.from('uint8', [7, 8, 0, 0, 7, 0, 8, 0], [2, 1, 2, 2]))
    expect(batch.image__lengths).toEqual(Tensor.from('int64', [1, 2, 2, 1], [2, 2]))
    expect(numbers(batch.image__mask)).toEqual([1, 1, 0, 0, 1, 0, 1, 0])
  })

  it('refuses a value that the dtype would wrap', () => {
    const samples = [{ x: new Uint8Array(1) }, { x: new Uint8Array(2) }]
    expect(() => collate(samples, { pad: true, padValue: -100 })).toThrow(/Cannot pad uint8 values with -100/)
  })

  it('says how to pad another axis', () => {
    const samples = [{ x: matrix }, { x: Tensor.zeros('float32', [2, 4]) }]
    expect(() => collate(samples, { pad: true })).toThrow(/"collate.padAxis" to 1/)
    expect(numbers(collate(samples, { pad: true, padAxis: -1 }).x__lengths)).toEqual([3, 4])
  })
})

it("runs the user's collator in a worker", async () => {
  const path = moduleFile(`import { isMainThread } from 'node:worker_threads'
    export default (samples, { indices }) => ({ sum: Int32Array.of(samples.reduce((sum, { x }) => sum + x.data[0], 0)), indices, isMainThread })`)
  const batches = await collect(loaderOf(counting(5), { batchSize: 3, collate: { kind: 'module', path } }))
  expect(batches).toMatchObject([
    { sum: Tensor.from('int32', [3]), indices: [0, 1, 2], isMainThread: false },
    { sum: Tensor.from('int32', [7]), __index__: Tensor.from('int64', [3, 4]) },
  ])
  const failing = { kind: 'module' as const, path: moduleFile('export default () => { throw new Error("no") }') }
  await expect(collect(loaderOf(counting(2), { collate: failing }))).rejects.toThrow(/failed on samples 0, 1: no/)
})

describe.for(['__proto__', 'constructor', 'toString'])('a field named %s', (name) => {
  const own = (batch: object, key: string) => numbers(Object.getOwnPropertyDescriptor(batch, key)?.value)

  it('reaches a batch, transformed and padded', async () => {
    const dataset = SharedMemoryDataset.from([{ [name]: Int32Array.of(1) }, { [name]: Int32Array.of(2, 3) }])
    const transforms = { [name]: [{ op: 'padOrTrim' as const, length: 3 }] }
    const [batch] = await collect(loaderOf(dataset, { workers: 1, transforms, collate: { kind: 'pad' } }))
    expect([own(batch, name), own(batch, `${name}__lengths`)]).toEqual([
      [1, 0, 0, 2, 3, 0],
      [1, 2],
    ])
  })

  it('is collated, nested or not, and is missed where it is absent', () => {
    const batch = collate([1, 2].map((value) => ({ [name]: value, inner: { [name]: value } })))
    expect([own(batch, name), own(batch.inner as object, name)]).toEqual([
      [1, 2],
      [1, 2],
    ])
    expect(() => collate([{ [name]: 1 }, {}])).toThrow(/sample 1 is missing/)
  })
})

it('refuses a field that the lengths of another would overwrite', () => {
  expect(() => collate([{ x: Int32Array.of(1), x__lengths: 9 }], { pad: true })).toThrow(/"x__lengths" has the name/)
})
