import { cpSync, readdirSync, utimesSync } from 'node:fs'
import path from 'node:path'
import { gzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import type { Progress } from '../runtime/task.js'
import { realData, scratchFolder } from '../testing/environment.js'
import { openSource, selectSplit } from './open.js'
import { idxFile, npyFile, tarFile } from './testing/builders.js'
import { failureOf, lengthsOf, open, samplesOf, selfNamed } from './testing/datasets.js'

describe('openSource', () => {
  const path = scratchFolder(selfNamed('val/a/1.jpg', 'test/b/2.jpg'))

  it('indexes in another thread, with progress, into shared memory', async () => {
    const updates: Progress[] = []
    const source = await openSource({ path, exclude: [] }, { onProgress: (update) => updates.push(update) })
    expect(updates[0].label).toBe('Listing files')
    expect((source.splits.val.state as { labels: Int32Array }).labels.buffer).toBeInstanceOf(SharedArrayBuffer)
    expect(selectSplit(source).split).toBe('val')
    expect(() => selectSplit(source, 'constructor')).toThrow('no split "constructor".\nUse one of: val, test.')
  })

  it('can be cancelled', async () => {
    const cancel = new AbortController()
    const opening = openSource({ path, exclude: [] }, { signal: cancel.signal })
    cancel.abort()
    expect(await failureOf(opening)).toMatch(/^ABORTED/)
  })
})

describe('detection', () => {
  const table = 'a,b\n1,2\n'

  it.each([
    [{}, /^DATASET_EMPTY .* is empty/],
    [{ 'notes.docx': '' }, /^FORMAT_UNSUPPORTED .*only notes\.docx.\n.*Supported: image-folder/],
    [{ 'a.m4a': '' }, /^FORMAT_UNSUPPORTED .*\nConvert the audio to FLAC/],
    [{ 'a.csv': table, 'x.npy': npyFile([1], [1]) }, /^FORMAT_AMBIGUOUS .*csv \(a\.csv\), npy \(x\.npy\).\nTo choose/],
  ])('explains a folder of %j', async (files, failure) => {
    expect(await failureOf(open(scratchFolder(files)))).toMatch(failure)
  })

  it('warns of whatever it passes over', async () => {
    const photos = await open(scratchFolder({ ...selfNamed('1.jpg', '2.jpg', '3.heic'), 'notes.csv': table }))
    expect([photos.format, ...photos.warnings]).toEqual([
      'image-folder',
      expect.stringContaining('leaving out csv (notes.csv)'),
      expect.stringContaining('1 file of an unsupported kind: 3.heic'),
    ])
    const rows = await open(scratchFolder({ 'figure.png': '', 'train.csv': table, 'sample.csv': table }))
    expect([rows.files, ...rows.warnings]).toEqual([
      { train: ['train.csv'] },
      expect.stringContaining('leaving out image-folder (figure.png)'),
      expect.stringContaining('no split in the name, where others have one: sample.csv'),
    ])
  })

  it.each([
    [['a.csv', 'b.csv'], /^FORMAT_AMBIGUOUS .*not named as shards.*a\.csv, b\.csv/, '*.csv', 2],
    [['train-00000-of-00002.csv', 'test.csv'], /^PATH_NOT_FOUND Only 1 of the 2 shards/, '*.csv', 1],
    [['data.csv', 'test.csv'], /^FORMAT_AMBIGUOUS .*data\.csv would be left out/, 'data.csv', 1],
  ])('refuses a folder of %j until a path chooses', async (names, failure, choice, files) => {
    const folder = scratchFolder(Object.fromEntries(names.map((name) => [name, table])))
    expect(await failureOf(open(folder))).toMatch(failure)
    expect((await open(path.join(folder, choice))).files.train).toHaveLength(files)
  })

  it('refuses a folder that is mostly media of another kind, until the format is set', async () => {
    const folder = scratchFolder(selfNamed('1.m4a', '2.m4a', '3.wav'))
    expect(await failureOf(open(folder))).toMatch(/^FORMAT_UNSUPPORTED .*mostly 2 files/)
    expect((await open(folder, { format: 'audio-folder' })).splits.train.length).toBe(1)
  })

  it('takes the format from the config, or from the content of a file with no telling name', async () => {
    const folder = scratchFolder({
      'a.csv': table,
      'x.npy': npyFile([1], [7]),
      blob: npyFile([1], [8]),
      'a.txt': table,
    })
    expect(await samplesOf(await open(folder, { format: 'npy' }))).toEqual([{ x: 7 }])
    expect(await samplesOf(await open(path.join(folder, 'blob')))).toEqual([{ blob: 8 }])
    expect(await samplesOf(await open(path.join(folder, 'a.txt'), { format: 'csv' }))).toEqual([{ a: 1, b: 2 }])
    expect(await failureOf(open(folder, { format: 'nyp' }))).toMatch(/^CONFIG_INVALID.*\nDid you mean "npy"/)
    expect(await failureOf(open(folder, { format: 'npz' }))).toMatch(/^DATASET_EMPTY/)
  })

  it.skipIf(!realData)('offers a choice in the folders that hold several datasets', async () => {
    expect(await failureOf(open(path.join(realData, 'digits-arrays')))).toMatch(
      /^FORMAT_AMBIGUOUS.*npz.*safetensors.*idx.*npy/,
    )
    expect(await failureOf(open(path.join(realData, 'csv-penguins')))).toMatch(/^FORMAT_AMBIGUOUS.*penguins_raw/)
    expect(lengthsOf(await open(path.join(realData, 'digits-arrays'), { format: 'idx' }))).toEqual({ train: 1797 })
  })
})

describe.each([
  ['a folder', (last: number) => selfNamed('a/1.jpg', `b/${last}.jpg`)],
  ['a tar file', async (last: number) => ({ 'a.tgz': gzipSync(await tarFile([['1.cls', `${last}`]])) })],
  ['an array', (last: number) => ({ 'x.npy': npyFile([2], [1, last]) })],
  ['an IDX file', (last: number) => ({ 'labels-idx1-ubyte.gz': gzipSync(idxFile([2], [1, last])) })],
])('%s', (_, files) => {
  const fingerprint = async (folder: string) => (await open(folder)).splits.train.fingerprint

  it('keeps its fingerprint when copied or touched, and gains no files', async () => {
    const [folder, copy] = [scratchFolder(await files(2)), scratchFolder()]
    const before = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    cpSync(folder, copy, { recursive: true })
    for (const name of before) utimesSync(path.join(copy, name), 5, 5)
    expect(await fingerprint(copy)).toBe(await fingerprint(folder))
    expect(await fingerprint(scratchFolder(await files(3)))).not.toBe(await fingerprint(folder))
    expect(readdirSync(folder, { recursive: true })).toEqual(before)
  })
})
