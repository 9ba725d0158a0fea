import { appendFileSync, truncateSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { openReader } from '../../dataset/description.js'
import type { Tensor } from '../../tensor/tensor.js'
import { scratchFolder } from '../../testing/environment.js'
import { memoryFile } from '../../storage/testing/memory-file.js'
import { openBytes } from '../../storage/storage.js'
import { npyFile, safetensorsFile } from '../testing/builders.js'
import { failureOf, keysOf, open, samplesOf } from '../testing/datasets.js'
import { readNpyHeader } from './npy-header.js'
import { readRows } from './stored-array.js'

describe('folders of npy files', () => {
  it('make each file a field, by split, and join numbered shards', async () => {
    const source = await open(
      scratchFolder({
        'x_train_0.npy': npyFile([1, 2], [1, 2]),
        'x_train_1.npy': npyFile([1, 2], [3, 4]),
        'y_train.npy': npyFile([2], [5, 6]),
        'x_test.npy': npyFile([1, 2], [7, 8]),
      }),
    )
    expect(await samplesOf(source)).toEqual([
      { x: [1, 2], y: 5 },
      { x: [3, 4], y: 6 },
    ])
    expect(await keysOf(source)).toEqual(['x_train_0.npy#0', 'x_train_1.npy#0'])
    expect(await samplesOf(source, 'test')).toEqual([{ x: [7, 8] }])
    expect(source.warnings).toEqual([expect.stringContaining('along the first axis')])
  })

  it.each([
    [
      { 'x_0.npy': npyFile([1, 1], [1]), 'x_1.npy': npyFile([1, 2], [1, 2]) },
      /x_0\.npy is uint8 1×1, but x_1\.npy is uint8 1×2/,
    ],
    [{ 'x.npy': npyFile([], [1]) }, /single value/],
    [{ 'x.npy': npyFile([2 ** 40, 3], [1]) }, /^DATA_TRUNCATED .*claims 1099511627776×3 values/],
    [{ 'x.npy': npyFile([2 ** 50, 0], []) }, /^LIMIT_EXCEEDED .*empty rows/],
    [{ 'x.npy': npyFile(new Array<number>(65).fill(1), [1]) }, /^LIMIT_EXCEEDED .*65 dimensions/],
  ])('refuse case %#', async (files, failure) => expect(await failureOf(open(scratchFolder(files)))).toMatch(failure))
})

it('reads some rows of a Fortran array', async () => {
  const source = openBytes(memoryFile('x', npyFile([3, 2], [1, 3, 5, 2, 4, 6], '|u1', true)))
  const rows = new Uint8Array(4)
  await readRows(source, await readNpyHeader(source), 1, rows)
  expect([...rows]).toEqual([3, 4, 5, 6])
})

it('opens an array larger than memory, and notices when it changes', async () => {
  const [rows, width] = [2 ** 28, 1024]
  const header = npyFile([rows, width], [])
  const file = path.join(scratchFolder({ 'x.npy': header }), 'x.npy')
  truncateSync(file, header.length + rows * width - 1)
  appendFileSync(file, Uint8Array.of(7))
  const reader = await openReader((await open(file)).splits.train)
  expect(((await reader.read(rows - 1, ['x'])).x as Tensor).bytes.at(-1)).toBe(7)
  appendFileSync(file, 'more')
  expect(await failureOf(Promise.resolve(reader.read(0, ['x'])))).toMatch(/^SOURCE_CHANGED/)
  reader.close?.()
})

describe('safetensors', () => {
  const tensor = (dtype: string, shape: number[], start: number, end: number) => ({
    dtype,
    shape,
    data_offsets: [start, end],
  })
  const openHeader = (header: object) =>
    open(scratchFolder({ 'a.safetensors': safetensorsFile(header, [0x80, 0x3f, 0x20, 0xc0]) }))

  it('reads bfloat16', async () => {
    expect(await samplesOf(await openHeader({ a: tensor('BF16', [2], 0, 4) }))).toEqual([{ a: 1 }, { a: -2.5 }])
  })

  it.each([
    [{ a: tensor('U8', [8], 0, 8) }, /^DATA_TRUNCATED/],
    [{ a: tensor('U8', [8], 0, 4) }, /^DATA_TRUNCATED/],
    [{ a: tensor('U8', [2], 0, 4) }, /more bytes than its shape/],
    [{ a: tensor('U8', [3], 0, 3), b: tensor('U8', [3], 1, 4) }, /overlaps/],
    [{ a: tensor('U8', [-4], 0, 4) }, /lacks a valid/],
    [{ a: tensor('F8_E4M3', [4], 0, 4) }, /^FORMAT_UNSUPPORTED .*F8_E4M3/],
  ])('refuses %j', async (header, failure) => expect(await failureOf(openHeader(header))).toMatch(failure))
})
