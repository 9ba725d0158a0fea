import { setImmediate as nextTurn } from 'node:timers/promises'
import { expect, it } from 'vitest'
import { Stream } from '../index.js'
import { collect, numbers } from './testing/loaders.js'

function endless() {
  const source = { pulled: 0, closed: false }
  const stream = Stream.from(function* () {
    try {
      for (;;) yield source.pulled++
    } finally {
      source.closed = true
    }
  })
  return { source, stream }
}

it('maps, filters, expands and batches', async () => {
  const stream = Stream.from([1, 2, 3, 4, 5])
    .filter((x) => x !== 2)
    .flatMap((x) => (x === 5 ? [5, 6] : [x]))
    .map((x) => Promise.resolve({ x: 10 * x }))
  expect((await collect(stream.batch(2).prefetch(2))).map(({ x }) => numbers(x))).toEqual([[10, 30], [40, 50], [60]])
  expect(await collect(stream.batch(2, { dropLast: true }))).toHaveLength(2)
})

it('shuffles by its seed, anew for each iteration, losing nothing', async () => {
  const items = [...Array(40).keys()]
  const stream = Stream.from(items).shuffle(8, { seed: 1 })
  const [first, second] = [await collect(stream), await collect(stream)]
  expect(await collect(Stream.from(items).shuffle(8, { seed: 1 }))).toEqual(first)
  expect(second).not.toEqual(first)
  expect(first).not.toEqual(items)
  expect(first.toSorted((a, b) => a - b)).toEqual(items)
})

it('pulls only as far ahead as asked, and closes its source on break', async () => {
  const { source, stream } = endless()
  for await (const item of stream.prefetch(3)) {
    await nextTurn()
    expect(source.pulled).toBe(item + 1 + 3)
    if (item === 4) break
  }
  expect(source.closed).toBe(true)
})

it('raises an error in its turn, after the items before it', async () => {
  const seen: number[] = []
  const failing = endless()
    .stream.map((x) => (x < 2 ? x : Promise.reject(new Error('bad item'))))
    .prefetch(4)
  await expect(collect(failing.map((x) => seen.push(x)))).rejects.toThrow('bad item')
  expect(seen).toEqual([0, 1])
})
