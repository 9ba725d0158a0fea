import { copyFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { datasetSchema, type DatasetConfig } from '../dataset/options.js'
import { openSource } from '../formats/open.js'
import { npyFile } from '../formats/testing/builders.js'
import { openDataset, openLoader } from '../index.js'
import { epochIndices, photoFolder } from '../loader/testing/loaders.js'
import { scratchFolder } from '../testing/environment.js'
import { followExclusions, pinExclusions } from './exclusions.js'

async function pinned(location: string, ...exclude: string[]) {
  const dataset = datasetSchema.parse({ path: location, exclude })
  return pinExclusions(dataset, await openSource(dataset))
}

async function follow(dataset: DatasetConfig) {
  return followExclusions(dataset, await openSource(dataset))
}

function table(...rows: string[]) {
  const file = path.join(scratchFolder(), 'rows.csv')
  const write = (...next: string[]) => writeFileSync(file, ['x,label', ...next, ''].join('\n'))
  write(...rows)
  return { file, write }
}

const stop = (key: string, message: RegExp) => ({
  code: 'CONFIG_INVALID',
  details: { path: 'dataset.exclude', key },
  message: expect.stringMatching(message),
})

it('writes digests that stored configs rely on', async () => {
  const dataset = await pinned(table('1,cat', '2,dog', '2,dog').file, 'rows.csv#0', 'rows.csv#2', 'rows.csv#9')
  expect(dataset.excludeDigests).toMatchInlineSnapshot(`
    {
      "rows.csv#0": "56f7adca89588911:1/1",
      "rows.csv#2": "d916003f80d9bc48:2/2",
    }
  `)
})

it('follows a row that an insertion moved, though its column has changed type and the classes their numbers', async () => {
  const { file, write } = table('1,cat', '2,dog', '3,cat')
  const dataset = await pinned(file, 'rows.csv#1')
  write('0.5,ant', '1,cat', '2,dog', '3,cat')
  const loader = await openLoader({ version: 1, dataset, workers: 0 })
  onTestFinished(() => loader.close())
  expect(await epochIndices(loader)).toEqual([[0, 1, 3]])
  const { path: _, ...options } = dataset
  const kept = await openDataset(file, { ...options, types: { x: 'text' }, fields: ['x'] })
  expect(await kept.get(2)).toEqual({ x: '3' })
  expect(await pinExclusions(dataset, await openSource(dataset))).toMatchObject({
    exclude: ['rows.csv#2'],
    excludeDigests: { 'rows.csv#2': dataset.excludeDigests!['rows.csv#1'] },
  })
})

it('follows one of two identical rows, and never hands its exclusion to the other', async () => {
  const { file, write } = table('1,cat', '2,dog', '2,dog')
  const dataset = await pinned(file, 'rows.csv#1')
  write('0,cat', '1,cat', '2,dog', '2,dog')
  expect((await follow(dataset)).keys).toEqual(['rows.csv#2'])
  write('1,cat', '2,dog')
  await expect(follow(dataset)).rejects.toMatchObject(stop('rows.csv#1', /had 2 rows like it/))
  write('1,cat', '2,cat', '3,dog')
  await expect(follow(dataset)).rejects.toMatchObject(stop('rows.csv#1', /changed or is gone/))
})

it("follows a row of JSON Lines whose neighbour differs only past a double's precision", async () => {
  const lines = ['{"id":9007199254740993,"tags":{"a":[1,2]}}', '{"id":9007199254740992,"tags":{"a":[1,2]}}']
  const file = path.join(scratchFolder({ 'rows.jsonl': lines.join('\n') }), 'rows.jsonl')
  const dataset = await pinned(file, 'rows.jsonl#1')
  writeFileSync(file, [lines[0], ...lines].join('\n'))
  expect((await follow(dataset)).keys).toEqual(['rows.jsonl#2'])
})

it('follows a row of arrays', async () => {
  const folder = scratchFolder({ 'x.npy': npyFile([3, 1], [7, 8, 9]), 'y.npy': npyFile([3], [0, 1, 0]) })
  const dataset = await pinned(folder, 'x.npy#2')
  writeFileSync(path.join(folder, 'x.npy'), npyFile([2, 1], [9, 8]))
  writeFileSync(path.join(folder, 'y.npy'), npyFile([2], [0, 1]))
  expect((await follow(dataset)).keys).toEqual(['x.npy#0'])
})

it('stops for an excluded file that was renamed or replaced, and goes on when it is deleted', async () => {
  const folder = photoFolder(4, 8)
  const dataset = await pinned(folder, 'cat/001.jpg')
  const [excluded, renamed] = ['cat/001.jpg', 'dog/new.jpg'].map((key) => path.join(folder, key))
  renameSync(excluded, renamed)
  await expect(follow(dataset)).rejects.toMatchObject(stop('cat/001.jpg', /now that of dog\/new\.jpg/))
  rmSync(renamed)
  expect((await follow(dataset)).warnings).toEqual([expect.stringContaining('matches no sample: cat/001.jpg')])
  copyFileSync(path.join(folder, 'cat/000.jpg'), excluded)
  await expect(follow(dataset)).rejects.toMatchObject(stop('cat/001.jpg', /content has changed/))
})

it("refuses a key that is a sample's but for its spelling or its first folder", async () => {
  const source = await openSource(datasetSchema.parse({ path: photoFolder(4, 8) }))
  for (const key of ['./cat/001.jpg', 'cat\\001.JPG', 'photos/cat/001.jpg', '001.jpg'])
    await expect(followExclusions({ exclude: [key] }, source)).rejects.toMatchObject(stop(key, /to "cat\/001\.jpg"/))
})
