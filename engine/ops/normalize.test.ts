import { expect, it } from 'vitest'
import { Tensor, TensorDataset } from '../index.js'
import { collect, loaderOf, moduleFile, numbers } from '../loader/testing/loaders.js'
import { batchOf } from './testing/batches.js'

const LEVELS = [0, 51, 204, 255]
const levels = Tensor.from('uint8', LEVELS, [1, 2, 2])
const fractions = Tensor.from('float32', [0, 0.2, 0.8, 1], [1, 2, 2])
const UNIT = { op: 'normalize', mean: 0.485, std: 0.229 } as const
const RAW = { op: 'normalize', mean: 0.485 * 255, std: 0.229 * 255 } as const
const cast = (dtype: string) => ({ op: 'cast', dtype })
const EXPECTED = LEVELS.map((level) => expect.closeTo((level / 255 - 0.485) / 0.229, 5))
const apply = async (name: string, value: unknown, ops: readonly object[]) =>
  numbers((await batchOf([{ [name]: value }], { transforms: { [name]: ops }, onError: 'skip' }))[name])

it('divides an image by 255 once, to the same bits, cast or not and in bulk or not', async () => {
  const plain = await apply('image', levels, [UNIT])
  expect(plain).toEqual(EXPECTED)
  for (const casts of [['float32'], ['float16'], ['int64', 'float64']])
    expect(await apply('image', levels, [...casts.map(cast), UNIT])).toEqual(plain)
  const rows = new TensorDataset({ image: levels.reshape([1, 1, 2, 2]) }, { images: ['image'] })
  for (const op of [UNIT, { ...RAW, scale: false }]) {
    const [{ image }] = await collect(loaderOf(rows, { workers: 0, transforms: { image: [op] } }))
    expect(numbers(image)).toEqual(await apply('image', levels, [op]))
  }
})

const wide = Tensor.from(
  'uint16',
  LEVELS.map((level) => level * 257),
  [1, 2, 2],
)
const toFloats = () => ({ op: 'module', path: moduleFile('export default (image) => image.cast("float32")') })

it.for([
  ['a uint8 array', 'x', levels, [], UNIT, true],
  ['a uint8 array after a cast', 'x', levels, [cast('float32')], UNIT, true],
  ['a flattened image', 'x', levels.reshape([4]), [], UNIT, true],
  ['an int32 array', 'x', levels.cast('int32'), [], UNIT, true],
  ['levels stored as floats', 'x', levels.cast('float32'), [], UNIT, true],
  ['levels that a module made floats', 'image', levels, [toFloats()], UNIT, true],
  ['a 16-bit image', 'image', wide, [], UNIT, 65_535],
  ["an image with its levels' statistics", 'image', levels, [], RAW, false],
  ['an image that is normalized already', 'image', levels, [{ ...UNIT, mean: 0, std: 1 }], UNIT, false],
] as const)('refuses %s, until scale settles it', async ([, name, value, before, op, scale]) => {
  await expect(apply(name, value, [...before, op])).rejects.toMatchObject({
    code: 'CONFIG_INVALID',
    message: expect.stringContaining(`"scale" to ${scale}`),
  })
  expect(await apply(name, value, [...before, { ...op, scale }])).toEqual(EXPECTED)
})

it('refuses the statistics of 8-bit levels for values of another range', async () => {
  await expect(apply('image', wide, [RAW])).rejects.toThrow(/reach 65535[^]*"scale"/)
  await expect(apply('x', fractions, [RAW])).rejects.toThrow(/at most 1[^]*"scale"/)
})

it('takes statistics that fit, with no setting', async () => {
  expect(await apply('x', fractions, [UNIT])).toEqual(EXPECTED)
  expect(await apply('x', levels, [RAW])).toEqual(EXPECTED)
  const half = [{ op: 'normalize', mean: 0.5, std: 0.5 }]
  expect(await apply('x', Int32Array.of(0, 1), half)).toEqual([-1, 1])
  expect(await apply('x', Float32Array.of(-1, 100), half)).toEqual([-3, 199])
  expect(await apply('x', 30, half)).toEqual([59])
})

it("takes any row of a table's columns", async () => {
  expect(await apply('x', Float32Array.of(0.5), [{ op: 'normalize', mean: 30, std: 2 }])).toEqual([-14.75])
  expect(await apply('x', Float32Array.of(20, 0), [{ op: 'normalize', mean: [0.5, 0], std: 1 }])).toEqual([19.5, 0])
})

it('refuses a flattened image that is mostly black', async () => {
  await expect(apply('x', new Uint8Array(784).fill(255, 0, 3), [UNIT])).rejects.toThrow('"scale" to true')
})
