import path from 'node:path'
import { describe, expect, it } from 'vitest'
import type { BatchscopeError } from '../errors/errors.js'
import { scratchFolder } from '../testing/environment.js'
import { failureOf, lengthsOf, open, samplesOf, selfNamed } from './testing/datasets.js'
import { filesOf, openReadings, readingsOf, tables } from './testing/layouts.js'
import { contentsOf, questionOf } from './testing/readings.js'

const folderOf = (names: string, others: Record<string, string> = {}) =>
  scratchFolder({ ...selfNamed(...names.split(' ')), ...others })

describe('the likeliest reading of', () => {
  it.each([
    ['a copy inside itself', 'a/1.jpg b/2.jpg all/a/1.jpg all/b/2.jpg', {}, { train: 'a/1.jpg=a b/2.jpg=b' }],
    [
      'a test folder that is no class',
      'train/a/1.jpg train/z/2.jpg test/unknown/3.jpg',
      {},
      { train: 'train/a/1.jpg=a train/z/2.jpg=z', test: 'test/unknown/3.jpg' },
    ],
    [
      'classes in the names of files',
      'train/cat.1.jpg train/cat.2.jpg train/dog.1.jpg test/1.jpg',
      {},
      { train: 'train/cat.1.jpg=cat train/cat.2.jpg=cat train/dog.1.jpg=dog', test: 'test/1.jpg' },
    ],
    [
      'splits beside masks inside each class',
      'a/train/1.png a/test/2.png a/gt/2.png b/train/3.png b/test/4.png b/gt/4.png',
      {},
      { train: 'a/train/1.png=a b/train/3.png=b', test: 'a/test/2.png=a b/test/4.png=b' },
    ],
    [
      'a class that splits spell in two ways',
      'train/cats/1.jpg train/dog/2.jpg test/cat/3.jpg',
      {},
      { train: 'train/cats/1.jpg=cat, cats train/dog/2.jpg=dog', test: 'test/cat/3.jpg=cat, cats' },
    ],
    [
      'labels in a table that differ only in case',
      'a.jpg b.jpg',
      { 'metadata.csv': 'file_name,label\na.jpg,Cat\nb.jpg,cat\n' },
      { train: 'a.jpg=Cat, cat b.jpg=Cat, cat' },
    ],
    ['numbered actors', 'Actor_01/1.wav Actor_02/2.wav', {}, { train: 'Actor_01/1.wav Actor_02/2.wav' }],
    [
      'a folder for evaluation',
      'a/1.jpg b/2.jpg images_evaluation/3.jpg',
      {},
      { train: 'a/1.jpg=a b/2.jpg=b', eval: 'images_evaluation/3.jpg' },
    ],
    [
      'a table of the classes beside those of the splits',
      'Meta/m.png Train/a.png Test/b.png',
      {
        'Meta.csv': 'path,label\nMeta/m.png,x\n',
        'Train.csv': 'path,label\nTrain/a.png,x\n',
        'Test.csv': 'path,label\nTest/b.png,x\n',
      },
      { train: 'Train/a.png=x', test: 'Test/b.png=x' },
    ],
    [
      'a table that flags its validation rows',
      'img/a.jpg img/b.jpg',
      { 'all.csv': 'file,label,is_valid\na.jpg,x,False\nb.jpg,y,True\n' },
      { train: 'img/a.jpg=x', valid: 'img/b.jpg=y' },
    ],
    [
      'one table over the folders of two splits',
      'train/x/a.jpg train/y/b.jpg val/x/c.jpg',
      { 'all.csv': 'file,label\ntrain/x/a.jpg,x\ntrain/y/b.jpg,y\nval/x/c.jpg,x\n' },
      { train: 'train/x/a.jpg=x train/y/b.jpg=y', val: 'val/x/c.jpg=x' },
    ],
    [
      'media in numbered parts',
      'part_1/a.jpg part_2/b.jpg',
      { 'all.csv': 'id,label\nb,y\na,x\n' },
      { train: 'part_2/b.jpg=y part_1/a.jpg=x' },
    ],
    [
      'captions',
      'a.jpg b.jpg',
      { 'captions.txt': 'image,caption\na.jpg,A dog\nb.jpg,A cat\n' },
      { train: 'a.jpg b.jpg' },
    ],
    [
      'a split column in metadata',
      'a.jpg b.jpg',
      { 'metadata.csv': 'file_name,label,split\na.jpg,x,train\nb.jpg,y,test\n' },
      { train: 'a.jpg=x', test: 'b.jpg=y' },
    ],
  ])('%s', async (_, names, others, expected) => {
    expect((await questionOf(open(folderOf(names, others)))).readings[0]).toEqual(expected)
  })

  it('a column for each class is a vector', async () => {
    const [source] = await openReadings({
      ...selfNamed('a.jpg', 'b.jpg'),
      'all.csv': 'file,cat,dog\na.jpg,1,0\nb.jpg,1,1\n',
    })
    expect(source.splits.train.fields.at(-1)).toMatchObject({ name: 'labels', shape: [2] })
  })
})

describe('media', () => {
  it('takes no class numbers for the names of files', async () => {
    const folder = folderOf('img/0.jpg img/1.jpg img/2.jpg', { 'labels.csv': 'id,label\nx,0\ny,1\nz,1\n' })
    const { details } = (await open(folder).catch((error: unknown) => error)) as BatchscopeError
    expect(details.readings!.map(({ dataset }) => dataset.media)).toEqual([undefined, undefined])
  })

  it('refuses a row whose * leads to two files', async () => {
    const folder = folderOf('p1/in/a.jpg p2/in/a.jpg', { 'all.csv': 'id,n\na,1\n' })
    const source = await open(path.join(folder, 'all.csv'), { media: { image: 'p*/in/{id}.jpg' } })
    expect(await failureOf(samplesOf(source))).toMatch(/also in p2/)
  })

  it('opens beside a sample of a submission with no question', async () => {
    const folder = folderOf('train/a/p.jpg train/b/q.jpg test/r.jpg', {
      'sample_submission.csv': 'file,label\nr.jpg,a\n',
    })
    expect(await contentsOf(await open(folder))).toEqual({
      train: 'train/a/p.jpg=a train/b/q.jpg=b',
      test: 'test/r.jpg',
    })
  })
})

describe('tables', () => {
  it('are asked about where a column sets test rows apart', async () => {
    const readings = await openReadings({ 'faces.csv': 'n,Usage\n1,Training\n2,Training\n3,PublicTest\n' })
    expect(readings.map(lengthsOf)).toEqual([{ train: 2, PublicTest: 1 }, { train: 3 }])
    for (const cells of ['train\n2,train', 'test\n2,launch'])
      expect(lengthsOf(await open(scratchFolder({ 'a.csv': `n,stage\n1,${cells}\n` })))).toEqual({ train: 2 })
  })

  it('have one class for names that differ only in Unicode form', async () => {
    const folder = scratchFolder({ 'a.csv': 'y,n\ncaf\u00e9,1\ncafe\u0301,2\ntea,3\n' })
    for (const classes of [undefined, ['caf\u00e9', 'tea']]) {
      const source = await open(folder, { types: { y: 'label' }, classes })
      expect([source.classes, source.warnings]).toEqual([['caf\u00e9', 'tea'], []])
      expect((await samplesOf(source)).map(({ y }) => y)).toEqual([0, 0, 1])
    }
  })

  it('of one fold stay together', async () => {
    const readings = await readingsOf(tables('train_fold0.csv', 'train_fold1.csv', 'val_fold0.csv', 'val_fold1.csv'))
    expect(readings[1]).toEqual({ train: ['train_fold1.csv'], val: ['val_fold1.csv'] })
  })

  it.each([
    ['train_100.csv', 'train_1000.csv'],
    ['train_10k.csv', 'train_50k.csv'],
  ])('of several sizes are not joined: %s', async (...names) => {
    expect((await readingsOf(tables(...names)))[0]).toEqual({ train: [names[0]] })
  })

  it('that Spark wrote with no header are offered so', async () => {
    const readings = await openReadings({ 'part-0.csv': 'ann,rome\nbob,oslo\n', 'part-1.csv': 'cy,bern\ndi,riga\n' })
    expect(readings.map(lengthsOf)).toEqual([{ train: 4 }])
  })

  it('that Spark wrote as folders are splits', async () => {
    expect(await filesOf(tables('train.csv/part-0.csv', 'test.csv/part-0.csv'))).toEqual({
      train: ['train.csv/part-0.csv'],
      test: ['test.csv/part-0.csv'],
    })
  })

  it('that Databricks replaced or never committed are left out', async () => {
    const [old, live, failed] = [1, 2, 3].map((write) => `part-0-tid-${write}-c000.csv`)
    const markers = {
      _committed_1: JSON.stringify({ added: [old], removed: [] }),
      _committed_2: JSON.stringify({ added: [live], removed: [old] }),
      _started_2: '',
      _started_3: '',
    }
    expect(await filesOf({ ...tables(old, live, failed), ...markers })).toEqual({ train: [live] })
  })
})
