import { expect, it } from 'vitest'
import { moduleDataset, Tensor } from '../index.js'
import { collect, loaderOf, moduleFile, numbers } from '../loader/testing/loaders.js'
import { batchOf } from './testing/batches.js'

const cast = async (x: unknown, dtype: string, lossy?: boolean) =>
  numbers((await batchOf([{ x }], { transforms: { x: [{ op: 'cast', dtype, lossy }] } })).x)

it.for([
  [Int32Array.of(1, 300), 'uint8', [1, 44]],
  [Int32Array.of(-1), 'uint16', [65_535]],
  [BigInt64Array.of(2n ** 31n), 'int32', [-(2 ** 31)]],
  [Float32Array.of(70_000), 'float16', [Infinity]],
  [Float32Array.of(0.25, 0.75, 1), 'uint8', [0, 0, 1]],
] as const)('destroys %s as %s only when told to', async ([values, dtype, destroyed]) => {
  await expect(cast(values, dtype)).rejects.toThrow(/"lossy": true/)
  expect(await cast(values, dtype, true)).toEqual(destroyed)
})

it('keeps what the dtype holds, up to its very ends', async () => {
  expect(await cast(Float64Array.of(-128.9, 127.9, 0.5), 'int8')).toEqual([-128, 127, 0])
  expect(await cast(Float32Array.of(0, 1), 'int64')).toEqual([0, 1])
  expect(await cast(Float32Array.of(-65_519.5, NaN, Infinity), 'float16')).toEqual([-65_504, NaN, Infinity])
  expect(await cast(BigInt64Array.of(2n ** 63n - 1n), 'uint64')).toEqual([2 ** 63])
  expect(await cast(Uint8Array.of(0, 255), 'bool')).toEqual([0, 1])
})

it('refuses to make integers of a normalized image', async () => {
  const image = [
    { op: 'normalize', mean: 0.5, std: 0.5 },
    { op: 'cast', dtype: 'uint8' },
  ]
  await expect(batchOf([{ image: Tensor.zeros('uint8', [1, 2, 2]) }], { transforms: { image } })).rejects.toThrow(
    /"transforms.image\[1\]".*destroy normalized values/,
  )
})

it('scales sound to the integers of its PCM file, once', async () => {
  const dataset = await moduleDataset(
    moduleFile(`export default { length: 1, fields: [{ name: 'audio', kind: 'audio' }],
      get: () => ({ audio: { shape: [1, 4], data: Float32Array.of(-1, 3 / 32768, 0.5, 1) } }) }`),
  )
  const through = async (...dtypes: string[]) => {
    const audio = dtypes.map((dtype) => ({ op: 'cast', dtype })) as never
    return numbers((await collect(loaderOf(dataset, { workers: 0, transforms: { audio } })))[0].audio)
  }
  expect(await through('int16')).toEqual([-32_768, 3, 16_384, 32_767])
  expect(await through('int16', 'float32', 'int32')).toEqual([-32_768, 3, 16_384, 32_767])
  expect(await through('float64', 'int32')).toEqual([-(2 ** 31), 3 * 2 ** 16, 2 ** 30, 2 ** 31 - 1])
  await expect(through('uint8')).rejects.toThrow(/sound into zeros[^]*int16 or int32/)
})
