import path from 'node:path'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { configFileAt } from '../../config/probe.js'
import type { BatchscopeError } from '../../errors/errors.js'
import { scratchFolder } from '../../testing/environment.js'
import { failureOf, open } from '../testing/datasets.js'
import { scanEntries } from './coco/scan.js'
import { coco, objectsOf, photo, valuesOf } from './testing/fixtures.js'

const one = coco(['a.png'], [{}])
const image = photo()

describe('layouts', () => {
  it.each([
    [
      { 'annotations/instances_train2017.json': one, 'annotations/instances_val2017.json': one },
      'train2017/a.png val2017/a.png test2017/a.png',
      { train: 'train2017/a.png=cat', val: 'val2017/a.png=cat' },
    ],
    [
      { 'train/_annotations.coco.json': one, 'valid/_annotations.coco.json': one },
      'train/a.png valid/a.png',
      { train: 'train/a.png=cat', valid: 'valid/a.png=cat' },
    ],
    [{ 'labels.json': one }, 'data/a.png', { train: 'data/a.png=cat' }],
    [{ 'result.json': coco(['C:\\photos\\x\\a.png'], [{}]) }, 'images/a.png', { train: 'images/a.png=cat' }],
    [{ 'a.json': coco(['caf\u00e9.png'], []) }, 'cafe\u0301.png', { train: 'cafe\u0301.png=' }],
    [
      { 'train.json': one, 'test.json': '{"images":[{"id":1,"file_name":"b.png"}]}' },
      'images/a.png images/b.png',
      { train: 'images/a.png=cat', test: 'images/b.png' },
    ],
  ])('finds the images of %#', async (files, images, expected) => {
    const source = await open(
      scratchFolder({ ...files, ...Object.fromEntries(images.split(' ').map((key) => [key, image])) }),
    )
    expect([source.format, await objectsOf(source)]).toEqual(['coco', expected])
  })

  it('opens a file by its own path, or by "dataset.files", with the same keys', async () => {
    const folder = scratchFolder({ 'annotations/a.json': one, 'x/a.png': image, 'y/a.png': image })
    const file = path.join(folder, 'annotations/a.json')
    expect(await configFileAt(file)).toBeUndefined()
    const { details } = (await open(file).catch((error: unknown) => error)) as BatchscopeError
    expect(details.readings?.map(({ dataset }) => dataset.files)).toEqual(
      ['x', 'y'].map((each) => ({ train: ['annotations/a.json', each] })),
    )
    expect(await objectsOf(await open(folder, { files: { val: ['annotations/a.json', 'y'] } }))).toEqual({
      val: 'y/a.png=cat',
    })
  })

  it('asks which of several years is meant', async () => {
    const names = ['train2014', 'val2014', 'train2017', 'val2017']
    const folder = scratchFolder(
      Object.fromEntries(
        names.flatMap((name) => [
          [`annotations/instances_${name}.json`, one],
          [`${name}/a.png`, image],
        ]),
      ),
    )
    const { details } = (await open(folder).catch((error: unknown) => error)) as BatchscopeError
    expect(details.readings).toHaveLength(2)
    expect(await objectsOf(await open(folder, details.readings![1].dataset))).toEqual({
      train: 'train2017/a.png=cat',
      val: 'val2017/a.png=cat',
    })
  })
})

it('orders samples by name and objects as written, and keeps ids and crowds', async () => {
  const annotations = [{ category_id: 2, iscrowd: 1 }, { image_id: '3' }, { bbox: ['5', 6, 0.5, 1] }]
  const source = await open(scratchFolder({ 'a.json': coco(['c.png', 'b.png', 'a.png'], annotations), 'a.png': image }))
  expect(Object.entries(await valuesOf(source, 'labels'))).toEqual([
    ['a.png', [1]],
    ['b.png', []],
    ['c.png', [2, 1]],
  ])
  expect((await valuesOf(source, 'boxes'))['c.png']).toEqual([1, 2, 4, 6, 5, 6, 5.5, 7])
  expect((await valuesOf(source, 'iscrowd'))['c.png']).toEqual([1, 0])
  expect(source.warnings).toEqual([expect.stringContaining('2 images that cannot be found')])
})

it('tells apart ids that a float cannot, and takes NaN where it does no harm', async () => {
  const text = coco(
    [
      { file_name: 'a.png', id: 'X1' },
      { file_name: 'b.png', id: 'X2' },
    ],
    [{ image_id: 'X2', area: 'NaN' }],
  )
  const json = text.replace(/"X(\d)"/g, '2021010112345678900$1').replace('"NaN"', 'NaN')
  expect(await objectsOf(await open(scratchFolder({ 'a.json': json })))).toEqual({ train: 'a.png= b.png=cat' })
})

it('joins splits that number their classes differently by name, once asked', async () => {
  const folder = scratchFolder({ 'train.json': one, 'val.json': coco(['a.png'], [{}], ['dog', 'cat']), 'a.png': image })
  expect(await failureOf(open(folder))).toMatch(
    /AMBIGUOUS.*"cat" is 1 in train.json, and "dog" is 1 in val.json[^]*"classes":\["cat","dog"\]/,
  )
  expect(await objectsOf(await open(folder, { classes: ['cat', 'dog'] }))).toEqual({
    train: 'a.png=cat',
    val: 'a.png=dog',
  })
})

it.each([
  [['nose', 'left_eye', 'right_eye'], [[1, 2]]],
  [['R_Paw', 'tail', 'L_Paw'], [[2, 0]]],
  [['head', 'neck', 'tail'], []],
  [['kp1', 'kp2', 'kp3'], undefined],
])('learns from %j which keypoints swap', async (keypoints, swaps) => {
  const content = {
    ...JSON.parse(coco(['a.png'], [{ keypoints: [1, 2, 2] }])),
    categories: [{ id: 1, name: 'cat', keypoints, skeleton: [[1, 3]] }],
  }
  const source = await open(scratchFolder({ 'a.json': JSON.stringify(content) }))
  expect(source.splits.train.fields.at(-1)!.objects).toEqual({
    of: 'image',
    holds: 'keypoints',
    names: keypoints,
    skeleton: [[0, 2]],
    swaps,
  })
  expect(await valuesOf(source, 'keypoints')).toEqual({ 'a.png': [1, 2, 2, 0, 0, 0, 0, 0, 0] })
})

describe('a malformed annotation', () => {
  it.each([
    { bbox: [1, 2, 3] },
    { bbox: [1, 2, null, 4] },
    { bbox: undefined },
    { bbox: undefined, caption: 'A cat' },
    { category_id: 'cat' },
    { iscrowd: 7 },
  ])('names its file, image and entry: %j', async (fault) => {
    const folder = scratchFolder({ 'all.json': coco(['a.png', 'b.png'], [{}, { image_id: 2, ...fault }]) })
    expect(await failureOf(open(folder))).toMatch(/^DATA_CORRUPT .* b\.png in .*all\.json: .*entry 2 of/)
    expect(await failureOf(valuesOf(await open(folder, { exclude: ['b.png'] }), 'boxes'))).toMatch('entry 2 of')
  })

  it.each([
    [[[1, 2, 3]]],
    [[[1, 2, 3, 4, 5, 1e12]]],
    [{ size: [20, 40], counts: [1, 2] }],
    [{ size: [2, 2], counts: [4] }],
    ['x'],
  ])('is named when its mask is read: %j', async (segmentation) => {
    const source = await open(scratchFolder({ 'all.json': coco(['a.png'], [{ segmentation }]) }))
    expect(await failureOf(valuesOf(source, 'masks'))).toMatch(/a\.png in .*all\.json: annotation 101 /)
  })

  it('is refused wherever its file is cut', async () => {
    for (let length = 70; length < one.length; length += 9) {
      expect(await failureOf(open(scratchFolder({ 'a.json': one.slice(0, length), 'a.png': image })))).toMatch(
        /^DATA_TRUNCATED .*a\.json/,
      )
    }
  })
})

it('finds the entries that JSON.parse does', async () => {
  const content = fc.dictionary(fc.stringMatching(/^[a-z]+$/), fc.oneof(fc.array(fc.jsonValue()), fc.jsonValue()), {
    minKeys: 1,
  })
  const property = fc.asyncProperty(content, fc.nat(2), fc.nat(200), async (value, indent, shift) => {
    // The padding puts the end of the scanner's window among the entries.
    const bytes = Buffer.from(' '.repeat(shift % 8 === 0 ? 2 ** 22 - shift : 0) + JSON.stringify(value, null, indent))
    const source = {
      name: 'a',
      size: bytes.length,
      read: (at: number, length: number) => bytes.subarray(at, at + length),
      close() {},
    }
    const found: string[] = []
    await scanEntries(source, 0, ({ section, offset, bytes: own }) => {
      found.push(JSON.stringify([section, JSON.parse(bytes.toString('utf8', offset, offset + own.length))]))
    })
    const lists = Object.entries(value).flatMap(([name, list]) =>
      Array.isArray(list) ? list.map((item) => [name, item]) : [],
    )
    expect(found).toEqual(lists.map((entry) => JSON.stringify(entry)))
  })
  await fc.assert(property, { seed: 18, numRuns: 150 })
})
