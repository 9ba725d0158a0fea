import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { listFiles } from '../storage/listing/list.js'
import { scratchFolder } from '../testing/environment.js'
import { offerFiles } from './offer-files.js'
import { listStated } from './stated.js'
import { npyFile, tarFile } from './testing/builders.js'
import { failureOf, open, samplesOf, selfNamed } from './testing/datasets.js'
import { filesOf, readingsOf, tables } from './testing/layouts.js'

describe('dataset.files', () => {
  const some = tables('a.csv', 'test.csv', 'more/1.csv', 'more/2.csv', 'café.csv'.normalize('NFD'))

  it('takes files, folders, patterns and lists, whatever the names say', async () => {
    const files = { extra: 'a.csv', val: ['more/', '!more/2.csv'], train: ['test.csv', 'more/2*', 'café.csv'] }
    expect(Object.entries(await filesOf(some, { files }))).toEqual([
      ['train', ['test.csv', 'more/2.csv', 'café.csv'.normalize('NFD')]],
      ['val', ['more/1.csv']],
      ['extra', ['a.csv']],
    ])
  })

  it.each([
    ['a.npy', 'b.npy', () => npyFile([1], [1])],
    ['a.tar', 'b.tar', () => tarFile([['1.cls', '1']])],
    ['a.jsonl', 'b.jsonl', () => '{"a":1}\n'],
  ])('serves %s', async (train, odd, content) => {
    const bytes = await content()
    const read = await filesOf({ [train]: bytes, [odd]: bytes }, { files: { train, odd } })
    expect(read).toEqual({ train: [train], odd: [odd] })
  })

  it('gives folders of photos, on disk or in tar files, one class map', async () => {
    const loose = scratchFolder(selfNamed('a/cat/1.jpg', 'a/dog/2.jpg', 'b/dog/3.jpg'))
    const packed = scratchFolder({
      a: await tarFile(Object.entries(selfNamed('cat/1.jpg', 'dog/2.jpg'))),
      b: await tarFile([['dog/3.jpg', 'b/dog/3.jpg']]),
    })
    for (const folder of [loose, packed]) {
      const source = await open(folder, { files: { train: 'a', odd: 'b' } })
      expect(await samplesOf(source, 'odd')).toEqual([{ image: 'b/dog/3.jpg', label: 1 }])
    }
  })

  it.each([
    [{ train: '*.csv', test: 'test.csv' }, /puts test\.csv in both "train" and "test".\n.*"!test\.csv"/],
    [{ train: 'tets.csv' }, /^PATH_NOT_FOUND.*\nDid you mean .*test\.csv/],
    [{ train: 'a.csv', test: 'notes' }, /gives split "test" notes, which cannot be read as csv/],
    [{ train: 'more\train.csv' }, /double each backslash/],
  ])('refuses %j', async (files, failure) => {
    expect(await failureOf(filesOf({ ...some, notes: '' }, { files }))).toMatch(failure)
  })

  it('gives each split its rows of the metadata, wherever that lies', async () => {
    const metadata = 'file_name,label\na/1.jpg,cat\na/2.jpg,dog\nb/3.jpg,dog\n'
    const folder = scratchFolder({ ...selfNamed('a/1.jpg', 'a/2.jpg', 'b/3.jpg'), 'metadata.csv': metadata })
    for (const train of [
      ['a', '!a/2.jpg'],
      ['.', '!b', '!a/2.jpg'],
    ]) {
      const source = await open(folder, { files: { train, test: 'b' } })
      expect(await samplesOf(source)).toEqual([{ image: 'a/1.jpg', label: 0 }])
      expect(await samplesOf(source, 'test')).toEqual([{ image: 'b/3.jpg', label: 1 }])
    }
  })

  it('needs a folder to start from', async () => {
    expect(await failureOf(filesOf(some, { files: { train: 'a.csv' } }, 'a.csv'))).toMatch(/is no folder/)
  })

  it('is offered with entries that give just the files meant', async () => {
    const name = fc
      .tuple(fc.constantFrom('a', 'a-b', 'k=1/a', '[a]', 'a{1}'), fc.nat(12))
      .map(([stem, at]) => `${stem}-${at}.csv`)
    const property = fc.asyncProperty(
      fc.uniqueArray(name, { minLength: 6 }),
      fc.integer({ min: 1, max: 6 }),
      async (all, count) => {
        const meant = all.slice(0, count)
        const { files } = offerFiles('', '', [['train', meant]], all).dataset
        const { keys } = await listStated(scratchFolder(tables(...all)), files!, listFiles)
        expect(keys.toSorted()).toEqual(meant.toSorted())
      },
    )
    await fc.assert(property, { seed: 1, numRuns: 25 })
  })
})

describe('names that could be read in several ways', () => {
  it.each([
    [['trainData.csv', 'testData.csv'], '', { train: ['trainData.csv'], test: ['testData.csv'] }],
    [['data.csv', 'testset.csv'], '*.csv', { train: ['data.csv'], test: ['testset.csv'] }],
    [['train.csv', 'TestSet.csv'], '', { train: ['train.csv'], test: ['TestSet.csv'] }],
    [['train/0.csv', 'train/test_0.csv'], '', { train: ['train/0.csv'], test: ['train/test_0.csv'] }],
    [['train_data/0.csv', 'val_data/0.csv'], '', { train: ['train_data/0.csv'], val: ['val_data/0.csv'] }],
    [['data.csv', 'test.csv'], '', { train: ['data.csv'], test: ['test.csv'] }],
    [
      ['en/train.csv', 'en/test.csv', 'fr/train.csv', 'fr/test.csv'],
      '',
      { train: ['en/train.csv'], test: ['en/test.csv'] },
    ],
    [['task1/train.csv', 'task2/train.csv'], '', { train: ['task1/train.csv'] }],
    [['train_v1.csv', 'train_v2.csv', 'test.csv'], '', { train: ['train_v1.csv'], test: ['test.csv'] }],
  ])('are a question: %j', async (names, within, likeliest) => {
    const readings = await readingsOf(tables(...names), within)
    expect(readings[0]).toEqual(likeliest)
    expect(readings.length).toBeGreaterThan(1)
  })

  it.skipIf(process.platform !== 'linux')('include those that differ only in case', async () => {
    expect(await failureOf(filesOf(tables('Train.csv', 'train.csv')))).toMatch(/differ only in case/)
  })

  it('include a folder of several formats', async () => {
    expect(await readingsOf({ ...tables('a.csv'), 'a.jsonl': '{"a":1}\n' })).toEqual([
      { train: ['a.csv'] },
      { train: ['a.jsonl'] },
    ])
  })

  it.each([
    [['testData.csv']],
    [['contest-1.csv', 'contest-2.csv']],
    [['2023/01/data.csv', '2024/02/data.csv']],
    [['café-1.csv'.normalize('NFD'), 'café-2.csv']],
  ])('do not include %j', async (names) => expect(await filesOf(tables(...names))).toEqual({ train: names }))
})
