import { expect, it } from 'vitest'
import { scratchFolder } from '../../testing/environment.js'
import { failureOf, keysOf, lengthsOf, open, samplesOf, selfNamed } from '../testing/datasets.js'

it('reads rows in their order, with a mask, and one class map across splits', async () => {
  const folder = scratchFolder({
    ...selfNamed('train/1.jpg', 'train/2.jpg', 'train/masks/2.png', 'test/3.jpg'),
    'train/metadata.csv':
      '\ufefffile_name,mask_file_name,label,code\r\n2.jpg,masks\\2.png,dog,007\r\n./1.jpg,,cat,008\r\n',
    'test/metadata.csv': 'file_name,label\n3.jpg,dog\n',
  })
  const source = await open(folder)
  expect([source.format, source.classes, source.warnings]).toEqual(['image-folder', ['cat', 'dog'], []])
  expect(await keysOf(source)).toEqual(['train/2.jpg', 'train/1.jpg'])
  expect(await samplesOf(source)).toEqual([
    { image: 'train/2.jpg', mask: 'train/masks/2.png', label: 1, code: '007' },
    { image: 'train/1.jpg', mask: null, label: 0, code: '008' },
  ])
  expect(await samplesOf(source, 'test')).toEqual([{ image: 'test/3.jpg', label: 1 }])
  expect(await samplesOf(await open(folder, { classes: ['dog', 'cat'] }), 'test')).toMatchObject([{ label: 0 }])
  expect(await failureOf(open(folder, { classes: ['dog'] }))).toMatch('lacks "cat"')
})

it('splits one JSON Lines file by folder, and keeps numeric labels as they are', async () => {
  const source = await open(
    scratchFolder({
      ...selfNamed('train/a.wav', 'test/b.wav'),
      'metadata.jsonl':
        '{"file_name":"test/b.wav","label":-1,"id":9007199254740993}\n{"file_name":"train/a.wav","label":5,"id":1}\n',
    }),
  )
  expect(lengthsOf(source)).toEqual({ train: 1, test: 1 })
  expect(source.splits.test.fields.map(({ kind }) => kind)).toEqual(['audio', 'label', 'number'])
  expect(await samplesOf(source, 'test')).toEqual([{ audio: 'test/b.wav', label: -1, id: 9007199254740993n }])
})

it('takes labels from class folders where the metadata has none', async () => {
  const metadata = 'file_name,text\ndog/2.jpg,A dog\ncat/1.jpg,A cat\n'
  const source = await open(scratchFolder({ ...selfNamed('cat/1.jpg', 'dog/2.jpg'), 'metadata.csv': metadata }))
  expect((await samplesOf(source))[0]).toEqual({ image: 'dog/2.jpg', label: 1, text: 'A dog' })
})

it('applies table options to the metadata', async () => {
  const folder = scratchFolder({
    ...selfNamed('1.jpg', '2.jpg'),
    'metadata.csv': 'file_name,a,b\n1.jpg,1,\n2.jpg,3,4\n',
  })
  const source = await open(folder, { features: { both: ['a', 'b'] }, fill: { b: 9 } })
  expect((await samplesOf(source)).map(({ both }) => both)).toEqual([
    [1, 9],
    [3, 4],
  ])
})

it('reports rows without files, and files without rows', async () => {
  const metadata = 'file_name,n\ngone.jpg,1\ncaf\u00e9.jpg,2\n'
  const source = await open(scratchFolder({ ...selfNamed('extra.jpg', 'cafe\u0301.jpg'), 'metadata.csv': metadata }))
  expect(source.warnings).toEqual([
    'The metadata names 1 missing file, whose samples will fail: gone.jpg.',
    'Left out 1 file that the metadata does not name: extra.jpg.',
  ])
  expect(await failureOf(samplesOf(source))).toMatch(/^PATH_NOT_FOUND .*gone\.jpg/)
})

it.each([
  ['../1.jpg', /row 1 is outside the dataset/],
  ['/1.jpg', /row 1 is outside the dataset/],
  ['', /row 1 is empty/],
])('refuses the file name "%s"', async (name, failure) => {
  const folder = scratchFolder({ '1.jpg': '', 'metadata.csv': `file_name,n\n1.jpg,0\n${name},1\n` })
  expect(await failureOf(open(folder))).toMatch(failure)
})

it('passes over metadata with no file_name column, saying so', async () => {
  const source = await open(scratchFolder({ ...selfNamed('a/1.jpg', 'b/2.jpg'), 'metadata.csv': 'id,n\n1,2\n' }))
  expect([source.classes, source.warnings]).toEqual([
    ['a', 'b'],
    ['metadata.csv has no "file_name" column, so it is not read.'],
  ])
})

it.each(['File_Name,Label', 'File Name,LABEL'])('takes the heading %s', async (heading) => {
  const metadata = `${heading}\nimages/2.jpg,dog\nimages/1.jpg,cat\n`
  const source = await open(scratchFolder({ ...selfNamed('images/1.jpg', 'images/2.jpg'), 'metadata.csv': metadata }))
  expect(source.classes).toEqual(['cat', 'dog'])
  expect((await samplesOf(source)).map(Object.values)).toEqual([
    ['images/2.jpg', 1],
    ['images/1.jpg', 0],
  ])
})
