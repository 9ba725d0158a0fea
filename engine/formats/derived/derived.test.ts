import { expect, it } from 'vitest'
import { scratchFolder } from '../../testing/environment.js'
import { failureOf, open, samplesOf, selfNamed } from '../testing/datasets.js'
import { contentsOf, questionOf } from '../testing/readings.js'

const competition = scratchFolder({
  ...selfNamed('a/007.jpg', 'a/1.50.jpg', 'b/3.jpg'),
  'train.csv': 'id,label\n007,dog\n1.50,cat\n',
  'test.csv': 'id\n3\n',
})

it('gives each split its own folder, and keeps ids as they are written', async () => {
  const source = await open(competition, { media: { image: { train: 'a/{id}.jpg', test: 'b/{id}.jpg' } } })
  expect(await contentsOf(source)).toEqual({ train: 'a/007.jpg=dog a/1.50.jpg=cat', test: 'b/3.jpg' })
  expect(source.warnings).toEqual([])
})

it('says which split lacks its files, and offers the path where all do', async () => {
  const { warnings } = await open(competition, { media: { image: 'a/{id}.jpg' } })
  expect(warnings).toEqual([expect.stringMatching(/"test" will fail.*a.3.jpg/)])
  const { readings } = await questionOf(open(competition, { media: { image: '{id}' } }))
  expect(readings).toEqual([{ train: 'a/007.jpg=dog a/1.50.jpg=cat', test: 'b/3.jpg' }])
})

it('offers a path for a column that was typed as an image', async () => {
  const folder = scratchFolder({ ...selfNamed('photos/p.jpg'), 'train.csv': 'file,n\np.jpg,1\n' })
  const { readings } = await questionOf(open(`${folder}/train.csv`, { types: { file: 'image' } }))
  expect(readings).toEqual([{ train: 'photos/p.jpg' }])
})

it('reads a label in a path, an accent in either form, and a missing cell', async () => {
  const rows = '{"label":"dog","f":"caf\u00e9.wav"}\n{"label":"cat","f":null}\n'
  const folder = scratchFolder({ ...selfNamed('dog/cafe\u0301.wav'), 'meta/all.jsonl': rows })
  const source = await open(`${folder}/meta/all.jsonl`, { media: { f: '../{label}/{f}' } })
  expect(source.splits.train.fields[0].kind).toBe('audio')
  expect(await samplesOf(source)).toEqual([
    { f: 'dog/cafe\u0301.wav', label: 1 },
    { f: null, label: 0 },
  ])
})

it.each([
  [{ media: { image: 'a/{ids}.jpg' } }, /no such column.\nDid you mean "id"/],
  [{ media: { image: { tran: 'a/{id}.jpg' } } }, /no such split/],
  [{ multiLabel: { tags: ' ' } }, /"tags"/],
  [{ files: { train: 'train.csv' }, labels: 'none' }, /"dataset.labels" is set, but the data is csv/],
])('refuses %j', async (options, failure) => {
  expect(await failureOf(open(competition, { format: 'csv', ...options }))).toMatch(failure)
})

it.each([
  ['a.csv', 'n,tags\n1,sea sun\n2,\n3,sun\n', ' ', ['sea', 'sun']],
  ['a.csv', `n,tags\n1,"['sea', 'sun']"\n2,[]\n3,['sun']\n`, ',', ['sea', 'sun']],
  ['a.csv', 'n,tags\n1,"0,1"\n2,\n3,1\n', ',', ['0', '1']],
  ['a.jsonl', '{"tags":["sun","sea"]}\n{"tags":[]}\n{"tags":["sun"]}\n', ',', ['sea', 'sun']],
  ['a.jsonl', '{"tags":[0,1]}\n{"tags":null}\n{"tags":[1]}\n', ',', ['0', '1']],
])('marks several labels a sample in %s: %j', async (name, text, separator, classes) => {
  const file = `${scratchFolder({ [name]: text })}/${name}`
  for (const pinned of [undefined, classes]) {
    const source = await open(file, { multiLabel: { tags: separator }, classes: pinned })
    expect(source.classes).toEqual(classes)
    expect((await samplesOf(source)).map(({ tags }) => tags)).toEqual([
      [1, 1],
      [0, 0],
      [0, 1],
    ])
  }
})
