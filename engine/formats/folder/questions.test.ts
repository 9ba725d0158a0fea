import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import type { BatchscopeError } from '../../errors/errors.js'
import { scratchFolder } from '../../testing/environment.js'
import { tarFile } from '../testing/builders.js'
import { failureOf, lengthsOf, open, selfNamed } from '../testing/datasets.js'
import { contentsOf, questionOf } from '../testing/readings.js'

const folderOf = (names: string, others: Record<string, string | Buffer> = {}) =>
  scratchFolder({ ...selfNamed(...names.split(' ')), ...others })

describe('folders in doubt', () => {
  it.each([
    ['photos/1.jpg photos/2.jpg', /only class/, { train: 'photos/1.jpg photos/2.jpg' }],
    ['all/a/1.jpg all/b/2.jpg', /only class/, { train: 'all/a/1.jpg=a all/b/2.jpg=b' }],
    ['train/x/1.jpg test/x/2.jpg', /only class/, { train: 'train/x/1.jpg', test: 'test/x/2.jpg' }],
    ['images/1.jpg masks/2.png', /pairs/, { train: 'images/1.jpg' }],
    ['input/1.png target/1.png', /pairs/, { train: 'input/1.png' }],
    ['fold1/1.wav fold2/2.wav', /folds/, { train: 'fold1/1.wav fold2/2.wav' }],
    ['fold_0/a/1.jpg fold_1/b/2.jpg', /folds/, { train: 'fold_0/a/1.jpg=a fold_1/b/2.jpg=b' }],
    ['_noise_/0.wav no/1.wav yes/2.wav', /part of the layout/, { train: 'no/1.wav=no yes/2.wav=yes' }],
    [
      'images/a/1.jpg images/b/2.jpg figures/3.png',
      /part of the layout/,
      { train: 'images/a/1.jpg=a images/b/2.jpg=b' },
    ],
    ['a/1.jpg b/2.jpg docs/notes.pdf', /other kinds/, { train: 'a/1.jpg=a b/2.jpg=b' }],
    ['a/1.jpg b/2.jpg test/3.jpg', /like a split/, { train: 'a/1.jpg=a b/2.jpg=b', test: 'test/3.jpg' }],
    ['a/1.jpg b/2.jpg TestSet/3.jpg', /like a split/, { train: 'a/1.jpg=a b/2.jpg=b', test: 'TestSet/3.jpg' }],
    [
      'a_train/1.jpg a_test/2.jpg b_train/3.jpg b_test/4.jpg',
      /like a split/,
      { train: 'a_train/1.jpg=a b_train/3.jpg=b', test: 'a_test/2.jpg=a b_test/4.jpg=b' },
    ],
    [
      'learn/a/1.jpg val/b/2.jpg test/a/3.jpg',
      /no "train"/,
      { train: 'learn/a/1.jpg=a', val: 'val/b/2.jpg=b', test: 'test/a/3.jpg=a' },
    ],
    ['train/a/1.jpg train/b/2.jpg train/val/3.jpg', /like a split/, { train: 'train/a/1.jpg=a train/b/2.jpg=b' }],
    ['a/1.jpg a/test/2.jpg b/3.jpg', /mixed into train/, { train: 'a/1.jpg=a b/3.jpg=b', test: 'a/test/2.jpg=a' }],
    ['a/0.png a/test_0.png b/0.png', /mixed into train/, { train: 'a/0.png=a b/0.png=b', test: 'a/test_0.png=a' }],
    [
      'train_0.png test_0.png val7.png',
      /mixed into train/,
      { train: 'train_0.png', val: 'val7.png', test: 'test_0.png' },
    ],
    ['a/x_1.png b/x_test_2.png', /mixed into train/, { train: 'a/x_1.png=a', test: 'b/x_test_2.png=b' }],
    [
      'p/0/1.jpg p/1/2.jpg q/0/3.jpg q/1/4.jpg',
      /same folders/,
      { train: 'p/0/1.jpg=0 p/1/2.jpg=1 q/0/3.jpg=0 q/1/4.jpg=1' },
    ],
    [
      'a/images/1.jpg a/masks/1.png b/images/2.jpg b/masks/2.png',
      /same folders/,
      { train: 'a/images/1.jpg=a b/images/2.jpg=b' },
    ],
    ['a/1.png a/1_mask.png b/2.png', /like masks/, { train: 'a/1.png=a b/2.png=b' }],
    ['1.jpg 2.jpg small/1.jpg', /beside its folders/, { train: '1.jpg 2.jpg' }],
    [
      'train/Cat/1.jpg train/dog/2.jpg val/cat/3.jpg',
      /only in case/,
      { train: 'train/Cat/1.jpg=Cat, cat train/dog/2.jpg=dog', val: 'val/cat/3.jpg=Cat, cat' },
    ],
  ])('asks about %s', async (names, cause, likeliest) => {
    const question = await questionOf(open(folderOf(names)))
    expect(question.cause).toMatch(cause)
    expect(question.readings[0]).toEqual(likeliest)
    expect(question.readings.length).toBeGreaterThan(1)
  })

  it.each([
    'bullet_train/1.jpg test_tube/2.jpg',
    'contest/1.jpg valley/2.jpg trainers/3.jpg developer/4.jpg',
    'cat/1.jpg test_tube/test_tube_1.jpg',
    'mask/1.jpg no_mask/1.jpg',
    'with_mask/1.jpg without_mask/1.jpg',
    'cat_images/1.jpg dog_images/2.jpg',
    'class_1/1.jpg class_2/2.jpg',
    'a/blood-test-results.jpg b/x9val3Qz.jpg',
    'a/val_1.jpg b/val_2.jpg',
  ])('opens %s at once', async (names) => {
    const source = await open(folderOf(names))
    expect(source.classes).toEqual(
      names
        .split(' ')
        .map((name) => name.split('/')[0])
        .sort(),
    )
    expect(Object.keys(source.splits)).toEqual(['train'])
  })

  it('finds splits that differ only in their word, beside a folder to predict', async () => {
    const source = await open(folderOf('w/w/x_train/x_train/a/1.jpg w/w/x_test/x_test/b/2.jpg w/w/x_pred/x_pred/3.jpg'))
    expect([lengthsOf(source), source.classes]).toEqual([{ train: 1, test: 1 }, ['a', 'b']])
  })

  it('takes names that differ only in Unicode form for one', async () => {
    const folder = folderOf('train/caf\u00e9/1.jpg train/tea/2.jpg val/cafe\u0301/3.jpg val/tea/4.jpg')
    const source = await open(folder)
    expect([source.classes, source.warnings]).toEqual([['caf\u00e9', 'tea'], []])
    expect((await contentsOf(await open(folder, { classes: ['tea', 'caf\u00e9'] }))).val).toMatch('3.jpg=caf\u00e9')
  })

  it('opens any folders, or offers readings that do', async () => {
    const name = fc.constantFrom(
      'a',
      'b',
      'train',
      'test',
      'x_train',
      'x_val',
      'images',
      'masks',
      'fold1',
      'fold2',
      '_x',
    )
    const file = fc
      .tuple(fc.array(name, { maxLength: 3 }), fc.constantFrom('1.jpg', 'test_1.jpg'))
      .map((parts) => parts.flat().join('/'))
    const property = fc.asyncProperty(fc.uniqueArray(file, { minLength: 1, maxLength: 5 }), async (names) => {
      const folder = folderOf(names.join(' '))
      const error = await open(folder).then(
        () => undefined,
        (thrown: BatchscopeError) => thrown,
      )
      if (!error) return
      for (const reading of (await questionOf(Promise.reject(error))).readings) {
        const files = Object.values(reading).flatMap((samples) =>
          samples.split(' ').map((sample) => sample.split('=')[0]),
        )
        expect(new Set(files).size).toBe(files.length)
      }
    })
    await fc.assert(property, { seed: 1, numRuns: 60 })
  })
})

describe('tables and lists beside the media', () => {
  it.each([
    [
      'train_images/a.jpg train_images/b.jpg test_images/c.jpg',
      { 'train.csv': 'id,label\nb,dog\na,cat\n', 'sample_submission.csv': 'id,label\nc,cat\n' },
      { train: 'train_images/b.jpg=dog train_images/a.jpg=cat', test: 'test_images/c.jpg' },
    ],
    [
      'train/1.png train/2.png train/3.png test/1.png',
      { 'y.csv': 'id,kind\n1,x\n2,y\n3,x\n' },
      { train: 'train/1.png=x train/2.png=y train/3.png=x', test: 'test/1.png' },
    ],
    [
      'audio/fold1/p.wav audio/fold2/q.wav',
      { 'meta/all.csv': 'name,fold,class\np.wav,1,dog\nq.wav,2,car\n' },
      { train: 'audio/fold1/p.wav=dog audio/fold2/q.wav=car' },
    ],
    [
      'img/p.jpg img/q.jpg img/r.jpg',
      {
        'all.jsonl':
          '{"f":"img/p.jpg","y":"u","part":"train"}\n{"f":"img/q.jpg","y":"v","part":"test"}\n{"f":"img/r.jpg","y":"u","part":"train"}\n',
      },
      { train: 'img/p.jpg=u img/r.jpg=u', test: 'img/q.jpg=v' },
    ],
    [
      'train/a/1.jpg train/b/2.jpg val/images/v.jpg',
      { 'val/notes.txt': 'v.jpg\tb\t0\n' },
      { train: 'train/a/1.jpg=a train/b/2.jpg=b', val: 'val/images/v.jpg=b' },
    ],
    [
      'no/p.wav no/q.wav yes/p.wav',
      { 'testing_list.txt': 'no/p.wav\n' },
      { train: 'no/q.wav=no yes/p.wav=yes', test: 'no/p.wav=no' },
    ],
    ['p.jpg', { 'train.csv': 'file,label\np.jpg,cat\n', 'other.csv': 'n\n1\n' }, { train: 'p.jpg=cat' }],
    [
      'images/1.jpg images/2.jpg',
      { 'labels/1.txt': 'a cat', 'labels/2.txt': '' },
      { train: 'images/1.jpg images/2.jpg' },
    ],
    ['train/p.jpg val/q.jpg', { 'train/_annotations.json': '{}' }, { train: 'train/p.jpg', val: 'val/q.jpg' }],
  ])('asks about %s', async (names, others, likeliest) => {
    const question = await questionOf(open(folderOf(names, others)))
    expect(question.cause).toMatch(Object.keys(others)[0])
    expect(question.readings[0]).toEqual(likeliest)
  })

  it('passes over files that say nothing of each sample', async () => {
    const others = {
      'LICENSE.txt': 'a/1.jpg by A\nb/2.jpg by B\n',
      'labels.txt': '1 a\n2 b\n',
      'log.csv': 'epoch,loss\n1,0.5\n2,0.4\n',
      'bad.txt': Buffer.from([255, 254, 0, 216]),
    }
    expect((await open(folderOf('a/1.jpg b/2.jpg', others))).classes).toEqual(['a', 'b'])
  })
})

it.each([
  ['a/train/1.jpg a/test/2.jpg b/train/3.jpg', { train: 'a/train/1.jpg=a b/train/3.jpg=b', test: 'a/test/2.jpg=a' }],
  ['fold1/a/1.jpg fold2/b/2.jpg', { train: 'fold1/a/1.jpg=a fold2/b/2.jpg=b' }],
  ['a/1.jpg a/3.jpg b/2.jpg labels.csv', { train: 'a/1.jpg=a a/3.jpg=a b/2.jpg=b' }],
])('asks about a tar file of %s', async (names, likeliest) => {
  const folder = scratchFolder({ 'all.tar': await tarFile(Object.entries(selfNamed(...names.split(' ')))) })
  expect((await questionOf(open(`${folder}/all.tar`))).readings[0]).toEqual(likeliest)
})

describe('settings', () => {
  it('takes labels from names, and none where no name of a split has one', async () => {
    const folder = folderOf('train/sea_lion_1.jpg train/cat_2.jpg test/3.jpg')
    expect(await contentsOf(await open(folder, { labels: '{label}_*' }))).toEqual({
      train: 'train/cat_2.jpg=cat train/sea_lion_1.jpg=sea_lion',
      test: 'test/3.jpg',
    })
    expect(await failureOf(open(folder, { labels: 'sea_{label}_*' }))).toMatch(/^CONFIG_INVALID.*train.cat_2/)
  })

  it('takes classes from below each entry of files, or from the entries', async () => {
    const folder = folderOf('x/a/1.jpg x/b/2.jpg y/a/3.jpg y/b/4.jpg')
    expect(await contentsOf(await open(folder, { files: { train: 'x', test: ['y/a', 'y/b'] } }))).toEqual({
      train: 'x/a/1.jpg=a x/b/2.jpg=b',
      test: 'y/a/3.jpg=a y/b/4.jpg=b',
    })
  })

  it.each([
    'b/2.jpg\n',
    '\ufeff2\r\n',
    ' b\\2 1 \r\n\r\n',
    './b/2.jpg,1',
    'above/b/2.jpg\t1\n',
    Buffer.from('\ufeffb/2.jpg\r\n', 'utf16le'),
  ])('reads the split list %j', async (list) => {
    const source = await open(folderOf('a/1.jpg b/1.jpg b/2.jpg', { 'v.txt': list }), { splitLists: { val: 'v.txt' } })
    expect(await contentsOf(source)).toEqual({ train: 'a/1.jpg=a b/1.jpg=b', val: 'b/2.jpg=b' })
  })

  it.each([
    ['1.jpg', /could be any of a.1.jpg, b.1.jpg/],
    ['a/1.jpg', /as the list of "train" does/],
    ['c.jpg', /names no file/],
  ])('refuses the split list %s', async (list, failure) => {
    const folder = folderOf('a/1.jpg b/1.jpg', { 't.txt': 'a/1.jpg', 'v.txt': list })
    expect(await failureOf(open(folder, { splitLists: { train: 't.txt', val: 'v.txt' } }))).toMatch(failure)
  })
})
