import fc from 'fast-check'
import { expect, it } from 'vitest'
import { scratchFolder } from '../../testing/environment.js'
import { npyFile, safetensorsFile } from '../testing/builders.js'
import { failureOf, open, samplesOf } from '../testing/datasets.js'

const upTo = (count: number) => Array.from({ length: count }, (_, at) => at)
const folderOf = (arrays: Record<string, number[]>) =>
  scratchFolder(
    Object.fromEntries(Object.entries(arrays).map(([name, rows]) => [`${name}.npy`, npyFile([rows.length], rows)])),
  )
/** Rows that hold their own numbers, cut into files of `size`. */
const cut = (name: (shard: number) => string, rows: number, size: number) =>
  Object.fromEntries(upTo(Math.ceil(rows / size)).map((at) => [name(at), upTo(rows).slice(at * size, (at + 1) * size)]))
const xOf = async (location: string) => (await samplesOf(await open(location))).map(({ x }) => x)
const AS_TEXT_SORTS = [0, 1, 10, 11, 2, 3, 4, 5, 6, 7, 8, 9]

it.each(['', '/*.npy', '/{y,x_*}.npy'])('joins x_0 … x_11 by number beside one y, in %j', async (pattern) => {
  const folder = folderOf({ ...cut((at) => `x_${at}`, 12, 1), y: upTo(12) })
  expect(await samplesOf(await open(folder + pattern))).toEqual(upTo(12).map((row) => ({ x: row, y: row })))
})

it('pairs rows however each field is cut and numbered', async () => {
  const cutting = fc.record({ size: fc.integer({ min: 1, max: 3 }), first: fc.nat(1), digits: fc.constantFrom(1, 3) })
  const property = fc.asyncProperty(cutting, cutting, async (...cuttings) => {
    const fields = cuttings.map(({ size, first, digits }, at) =>
      cut((shard) => `${'xy'[at]}-${String(first + shard).padStart(digits, '0')}`, 24, size),
    )
    const samples = await samplesOf(await open(folderOf({ ...fields[0], ...fields[1] })))
    expect([samples.length, samples.filter(({ x, y }) => x !== y)]).toEqual([24, []])
  })
  await fc.assert(property, { seed: 1, numRuns: 15 })
})

it('keeps the order of the listing where no rows could slip, and of a pattern that gives one', async () => {
  const [x, y] = ['x', 'y'].map((field) => cut((at) => `${field}_${at}`, 12, 1))
  expect(await xOf(folderOf(x))).toEqual(AS_TEXT_SORTS)
  expect(await xOf(folderOf({ ...x, ...y }))).toEqual(AS_TEXT_SORTS)
  expect(await xOf(`${folderOf({ ...x, y: upTo(12) })}/{x_{11..0},y}.npy`)).toEqual(upTo(12).reverse())
})

it('keeps x1 and x2 apart when each is as long as y', async () => {
  expect(await samplesOf(await open(folderOf({ x1: [1], x2: [2], y: [3] })))).toEqual([{ x1: 1, x2: 2, y: 3 }])
})

it('leaves out unasked only arrays that are about the whole dataset', async () => {
  const source = await open(folderOf({ x: [1, 2], mean: [7], std: [8], class_names: [9] }))
  expect([await samplesOf(source), source.warnings.length]).toEqual([[{ x: 1 }, { x: 2 }], 1])
})

it.each([
  [{ x1: [1], x2: [2] }, /may be shards of one field, or fields/, ['x'], [{ x: 1 }, { x: 2 }]],
  [{ x1: [1], x2: [2] }, /may be shards of one field, or fields/, ['x1', 'x2'], [{ x1: 1, x2: 2 }]],
  [{ x: [1], mask: [2], y: [3, 4] }, /differ in their rows/, ['x'], [{ x: 1, mask: 2 }]],
  [{ x_train: [1], x_test: [2], y: [3, 4] }, /named after splits, but not y/, ['x'], [{ x: 1 }]],
])('refuses %j until "dataset.fields" chooses', async (arrays, failure, fields, samples) => {
  const folder = folderOf(arrays)
  expect(await failureOf(open(folder))).toMatch(failure)
  expect(await samplesOf(await open(folder, { fields }))).toEqual(samples)
})

it('refuses to leave out an array with no split in a file of several splits', async () => {
  const tensor = (start: number, end: number) => ({ dtype: 'U8', shape: [end - start], data_offsets: [start, end] })
  const file = safetensorsFile({ x_train: tensor(0, 1), x_test: tensor(1, 2), y: tensor(2, 4) }, upTo(4))
  expect(await failureOf(open(scratchFolder({ 'a.safetensors': file })))).toMatch(/named after splits, but not y/)
})

it.each([
  [{ x_0: [0], x_1: [1], x_3: [3], y_0: [0], y_1: [1], y_2: [2] }, /x_0\.npy skip numbers/],
  [{ 'x-00000-of-00002': [0] }, /Only 1 of the 2 shards/],
])('refuses %j, which lacks shards', async (arrays, failure) => {
  expect(await failureOf(open(folderOf(arrays)))).toMatch(failure)
})

it.each([
  ['arrays', npyFile([1, 2], [3, 4])],
  ['rows', Buffer.of(3, 4)],
])('refuses a file to which %s were appended', async (what, more) => {
  const folder = scratchFolder({ 'x.npy': Buffer.concat([npyFile([1, 2], [1, 2]), more]) })
  expect(await failureOf(open(folder))).toMatch(`of further ${what} follow`)
})
