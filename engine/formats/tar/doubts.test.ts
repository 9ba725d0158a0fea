import { expect, it } from 'vitest'
import { scratchFolder } from '../../testing/environment.js'
import { tarFile } from '../testing/builders.js'
import { failureOf, open, samplesOf, selfNamed } from '../testing/datasets.js'
import { openReadings } from '../testing/layouts.js'

const tarOf = (...names: string[]) => tarFile(Object.entries(selfNamed(...names)))

it.each([
  [['c/data_batch_1', 'c/data_batch_2', 'c/readme.html'], /^FORMAT_UNSUPPORTED .*no WebDataset/],
  [['set/a.csv', 'set/b.csv'], /hold many samples \(set\/a\.csv/],
  [['train/pos/1.txt', 'test/pos/2.txt'], /several splits \(train, test\)/],
  [['train.txt', 'valid.txt'], /several splits/],
  [['images/1.jpg', 'labels/1.txt'], /several folders that share no keys/],
  [['a.c', 'b.h', 'c.md'], /unrelated files/],
  [['cat/1.jpg', 'dog/2.jpg', 'labels.csv'], /labels\.csv, which would be ignored/],
])('does not take %j for samples until the format is set', async (names, failure) => {
  const folder = scratchFolder({ 'a.tar': await tarOf(...names) })
  expect(await failureOf(open(folder))).toMatch(failure)
  expect((await open(folder, { format: 'webdataset' })).format).toBe('webdataset')
})

it.each([
  ['n01440764', 'n01443537'],
  ['cat', 'dog'],
])('offers %s.tar and %s.tar as classes', async (first, second) => {
  const files = { [`${first}.tar`]: await tarOf('2.JPEG'), [`${second}.tar`]: await tarOf('1.JPEG') }
  const source = (await openReadings(files)).find(({ classes }) => classes.length > 0)!
  expect(source.classes).toEqual([first, second])
  expect((await samplesOf(source))[1]).toEqual({ image: '1.JPEG', label: 1 })
})

it('reads clips of several codecs as one field', async () => {
  const mixed = await open(scratchFolder({ 'a.tar': await tarOf('a.flac', 'a.txt', 'b.mp3', 'b.txt') }))
  expect((await samplesOf(mixed)).map(({ audio }) => audio)).toEqual(['a.flac', 'b.mp3'])
})

it('reads jpg and png as one field, unless a sample has both or the config names one', async () => {
  const folder = scratchFolder({ 's-0.tar': await tarOf('a.jpg', 'a.txt'), 's-1.tar': await tarOf('b.png', 'b.txt') })
  expect((await samplesOf(await open(folder))).map(({ image }) => image)).toEqual(['a.jpg', 'b.png'])
  expect((await samplesOf(await open(folder, { fields: ['jpg'] }))).map(({ jpg }) => jpg)).toEqual(['a.jpg', null])
  const pairs = await open(scratchFolder({ 'a.tar': await tarOf('a.jpg', 'a.png', 'a.txt') }))
  expect(await samplesOf(pairs)).toEqual([{ jpg: 'a.jpg', png: 'a.png', txt: 'a.txt' }])
})
