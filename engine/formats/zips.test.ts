import { writeFileSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { zipSync } from 'fflate'
import { expect, it } from 'vitest'
import { parseConfig } from '../config/parse.js'
import { buildExport } from '../export/build.js'
import { findFile, withBytes } from '../storage/storage.js'
import { python, runPython, scratchFolder } from '../testing/environment.js'
import { npyFile, tarFile } from './testing/builders.js'
import { failureOf, keysOf, lengthsOf, open, rawSamples, samplesOf, selfNamed } from './testing/datasets.js'
import { filesOf, openReadings, readingsOf, tables } from './testing/layouts.js'

type Files = Record<string, string | Buffer>

function zipOf(files: Files, level: 0 | 1 = 1, wrapper = '') {
  const entries = Object.entries(files).map(([name, content]) => [wrapper + name, Buffer.from(content)] as const)
  return Buffer.from(zipSync(Object.fromEntries(entries), { level }))
}

const zipAt = (...given: Parameters<typeof zipOf>) => path.join(scratchFolder({ 'a.zip': zipOf(...given) }), 'a.zip')
const photos = selfNamed('train/cat/1.jpg', 'train/dög/2.jpg', 'val/cat/3.jpg')
const long = `text,n\n${Array.from({ length: 3000 }, (_, row) => `${'word '.repeat(20)},${row}\n`).join('')}`

async function contentsOf(location: string) {
  const source = await open(location)
  const { fingerprint, digest } = source.splits.train
  return [source.format, lengthsOf(source), fingerprint, digest, await rawSamples(source)]
}

it.each<[string, Files]>([
  ['class folders', photos],
  ['metadata', { ...selfNamed('1.jpg'), 'metadata.csv': 'file_name,caption\n1.jpg,A dog\n' }],
  ['tables', { 'train.csv': long, ...tables('test.csv') }],
  ['a card', { ...tables('a.csv', 'b.csv'), 'README.md': '---\nconfigs: [{config_name: x, data_files: b.csv}]\n---' }],
  ['arrays', { 'x.npy': npyFile([2], [1, 2]), 'y.npy': npyFile([2], [5, 6]) }],
  ['an npz file', { 'a.npz': zipOf({ 'x.npy': npyFile([2], [1, 2]) }) }],
  ['shards', { 'a.tar': await tarFile([['1.cls', '1']]) }],
])('reads a zip of %s as the folder, stored or deflated, wrapped or not', async (_, files) => {
  const expected = await contentsOf(scratchFolder(files))
  expect(await contentsOf(zipAt(files, 0))).toEqual(expected)
  expect(await contentsOf(path.dirname(zipAt(files, 1, 'download/')))).toEqual(expected)
})

it('names a class after its zip file', async () => {
  const folder = scratchFolder({ 'cat.zip': zipOf(selfNamed('1.jpg')), 'dog.zip': zipOf(selfNamed('2.jpg')) })
  expect((await open(folder, { files: { train: ['cat.zip', 'dog.zip'] } })).classes).toEqual(['cat', 'dog'])
})

it.skipIf(!python)("reads Python's zip64, streamed and DOS-named members, and names what it cannot", async () => {
  const folder = scratchFolder()
  const script = `
import sys, zipfile
with zipfile.ZipFile(sys.argv[1] + "/a.zip", "w", zipfile.ZIP_DEFLATED) as z:
    z.mkdir("empty")
    for name in ("cat\\\\1.jpg", "../dog/2.jpg", "__MACOSX/cat/._1.jpg"):
        with z.open(name, "w", force_zip64=True) as member: member.write(name[-5:].encode())
with zipfile.ZipFile(sys.argv[1] + "/b.zip", "w", zipfile.ZIP_BZIP2) as z: z.writestr("a.csv", "a")`
  runPython(script, [folder])
  expect(await samplesOf(await open(path.join(folder, 'a.zip')))).toEqual([
    { image: '1.jpg', label: 0 },
    { image: '2.jpg', label: 1 },
  ])
  expect(await failureOf(open(path.join(folder, 'b.zip')))).toMatch(/^FORMAT_UNSUPPORTED.*other than by deflate/)
})

it('gives any ranges of a member, in any order', async () => {
  const content = Buffer.from(long.repeat(3))
  const file = (await findFile(path.join(zipAt({ a: content }), 'a')))!
  const ranges = fc.array(fc.tuple(fc.nat(content.length), fc.nat(400_000)), { maxLength: 4 })
  const property = fc.asyncProperty(ranges, async (wanted) => {
    for (const [start, most] of wanted) {
      const part = content.subarray(start, start + most)
      expect(part.equals(await withBytes(file, (source) => source.read(start, part.length)))).toBe(true)
    }
  })
  await fc.assert(property, { seed: 1, numRuns: 15 })
})

it('takes paths, patterns and dataset.files inside a zip, and a folder that is named like one', async () => {
  const zip = zipAt(tables('a.csv', 'b.csv'), 1, 'set/')
  expect(await keysOf(await open(path.join(zip, 'set/*.csv')))).toEqual(['a.csv#0', 'b.csv#0'])
  for (const train of ['b.csv', 'set/b.csv'])
    expect((await open(zip, { files: { train } })).files).toEqual({ train: [train] })
  expect(await filesOf(tables('a.zip/a.csv'), {}, 'a.zip')).toEqual({ train: ['a.csv'] })
})

it('reads the zip files of a folder that are part of its data, and no others', async () => {
  const [a, b] = [zipOf(tables('a.csv')), zipOf(tables('b.csv'))]
  expect(await filesOf({ 'train.zip': a, 'test.zip': b })).toEqual({
    train: ['train.zip/a.csv'],
    test: ['test.zip/b.csv'],
  })
  expect(await filesOf({ 'train.csv.zip': zipOf(tables('train.csv')), ...tables('val.csv') })).toEqual({
    train: ['train.csv.zip/train.csv'],
    val: ['val.csv'],
  })
  expect(await filesOf({ 'a.csv.zip': a, 'archive.zip': a, ...tables('a.csv') })).toEqual({ train: ['a.csv'] })
  expect(await readingsOf({ 'one.zip': a, 'two.zip': b })).toHaveLength(3)
})

it('offers the photos that a table names, when either is in a zip', async () => {
  const [table, images] = [
    { 'train.csv': 'id,label\n1,a\n2,b\n' },
    selfNamed('train_images/1.jpg', 'train_images/2.jpg'),
  ]
  for (const files of [{ 'a.zip': zipOf({ ...table, ...images }) }, { ...table, 'train.zip': zipOf(images) }]) {
    const [source] = await openReadings(files)
    expect((await samplesOf(source))[1]).toMatchObject({ image: 'train_images/2.jpg', label: 1 })
  }
})

it('refuses a cut zip, a damaged member and one that changed', async () => {
  const whole = zipOf(selfNamed('1.jpg'), 0)
  expect(await failureOf(filesOf({ 'a.zip': whole.subarray(0, -9) }))).toMatch(/^DATA_CORRUPT.*truncated/)
  const damaged = await open(scratchFolder({ 'a.zip': Buffer.from(whole).fill('2', 35, 36) }))
  expect(await failureOf(samplesOf(damaged))).toMatch(/^DATA_CORRUPT.*1\.jpg does not match/)
  const zip = zipAt(tables('a.csv'))
  const source = await open(zip)
  writeFileSync(zip, zipOf({ 'a.csv': 'text,n\nother,100\n' }))
  expect(await failureOf(samplesOf(source))).toMatch(/^SOURCE_CHANGED/)
  expect(await samplesOf(await open(zip))).toEqual([{ text: 'other', n: 100 }])
})

it('is refused by name in the plain export', async () => {
  const zip = zipAt(tables('a.csv'))
  const exporting = buildExport(parseConfig({ version: 1, dataset: { path: zip } }), await open(zip), {
    target: 'pytorch',
  })
  expect(await failureOf(exporting)).toMatch(/^EXPORT_UNSUPPORTED .*the zip file a\.zip/)
})
