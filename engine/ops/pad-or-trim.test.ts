import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Tensor } from '../index.js'
import { moduleFile, numbers } from '../loader/testing/loaders.js'
import { batchOf } from './testing/batches.js'

const collate = { kind: 'pad' }
const ones = (...shape: number[]) => ({ x: Tensor.from('int32', Array(shape.reduce((a, b) => a * b)).fill(1), shape) })
const to = (length: number, axis = -1) => ({ op: 'padOrTrim', length, axis })

it('marks only real values, through any chain of padding and trimming', async () => {
  const side = fc.integer({ min: 1, max: 5 })
  const shapes = fc.array(fc.tuple(side, side), { minLength: 1, maxLength: 3 })
  const ops = fc.array(fc.tuple(side, fc.integer({ min: -2, max: 1 })), { minLength: 1, maxLength: 3 })
  const property = fc.asyncProperty(shapes, ops, async (shapes, ops) => {
    const x = [...ops.map((op) => to(...op)), { op: 'cast', dtype: 'float32' }]
    // The first two make both axes vary.
    const batch = await batchOf([ones(1, 2), ones(2, 1), ...shapes.map((shape) => ones(...shape))], {
      transforms: { x },
      collate,
    })
    expect(numbers(batch.x__mask)).toEqual(numbers(batch.x))
    const [, , , , height, width] = numbers(batch.x__lengths)
    expect(height * width).toBe(numbers((batch.x as Tensor).row(2)).filter(Boolean).length)
  })
  await fc.assert(property, { seed: 1, numRuns: 50 })
})

it('gives lengths under the pad collator alone', async () => {
  const load = (options = {}) => batchOf([ones(2), ones(5)], { transforms: { x: [to(4)] }, ...options })
  expect((await load({ collate, workers: 1 })).x__lengths).toEqual(Tensor.from('int64', [2, 4]))
  expect(Object.keys(await load())).toEqual(['x', '__index__'])
})

it('keeps lengths through a module, unless it or another op moves the padding', async () => {
  const module = (body: string) => ({ op: 'module', path: moduleFile(`export default async (x) => ${body}`) })
  const load = (...x: object[]) => batchOf([ones(2, 2), ones(2, 5)], { transforms: { x }, collate })
  expect(numbers((await load(module('x'), to(4), module('x'))).x__lengths)).toEqual([2, 4])
  await expect(load(to(4), module('x.reshape([4, 2])'))).rejects.toThrow(/real length is lost/)
  await expect(load(to(4), { op: 'randomHorizontalFlip' })).rejects.toThrow(/would move the padding/)
})

it.for([3e9, 2 ** 53 - 1])('refuses a length of %d before it allocates', async (length) => {
  for (const before of [[], [{ op: 'module', path: moduleFile('export default (x) => x') }]]) {
    const options = { transforms: { x: [...before, to(length)] }, onError: 'skip' }
    await expect(batchOf([ones(1, 2), ones(2, 1)], options)).rejects.toThrow(/would take[^]*Lower its "length"/)
  }
})
