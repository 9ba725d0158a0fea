import { expect, it } from 'vitest'
import type { BatchscopeError } from '../../errors/errors.js'
import { scratchFolder } from '../../testing/environment.js'
import { failureOf, open } from '../testing/datasets.js'
import { photo, valuesOf } from './testing/fixtures.js'

const folderOf = (...rows: object[]) =>
  scratchFolder({
    'metadata.jsonl': rows.map((row, at) => JSON.stringify({ file_name: `${at}.png`, ...row })).join('\n'),
    ...Object.fromEntries(rows.map((_, at) => [`${at}.png`, photo()])),
  })

it('asks what the numbers are, and each reading moves them otherwise', async () => {
  const folder = folderOf(
    { objects: { bbox: [[8, 6, 10, 8]], category: ['dog'] } },
    { objects: { bbox: [], category: [] } },
  )
  const { code, details } = (await open(folder).catch((error: unknown) => error)) as BatchscopeError
  expect([code, details.readings!.at(-1)!.dataset.boxes]).toEqual(['FORMAT_AMBIGUOUS', false])
  const boxes = []
  for (const { dataset } of details.readings!.slice(0, -1))
    boxes.push(await valuesOf(await open(folder, dataset), 'boxes'))
  expect(boxes).toEqual(
    [
      [8, 6, 18, 14],
      [8, 6, 10, 8],
      [3, 2, 13, 10],
    ].map((box) => ({ '0.png': box, '1.png': [] })),
  )
  expect((await open(folder, { fields: ['image'] })).splits.train.length).toBe(2)
})

it('does not ask where many boxes fit only one way', async () => {
  const bbox = Array.from({ length: 8 }, (_, at) => [at % 2 ? 30 : 0, 10, 8, 5])
  const source = await open(folderOf({ objects: { bbox } }))
  expect(((await valuesOf(source, 'boxes'))['0.png'] as number[]).slice(4, 8)).toEqual([30, 10, 38, 15])
})

it.each([
  [{ objects: [{ box: [0.1, 0.5, 0.2, 1], label: 3 }] }, { format: 'yxyx' }],
  [{ boxes: [[20, 2, 40, 4]], labels: [3] }, { format: 'xyxy' }],
  [{ bboxes: '[[20, 2, 20, 2]]', class_ids: '[3]' }, { format: 'xywh' }],
  [{ objects: [{ xmin: 20, ymin: 2, xmax: 40, ymax: 4, category_id: 3 }] }, undefined],
  [
    { where: [20, 2, 40, 4], kind: 3 },
    { column: 'where', format: 'xyxy', labels: 'kind' },
  ],
] as const)('reads %j', async (row, boxes) => {
  const source = await open(folderOf(row), { boxes })
  expect(source.splits.train.fields.map(({ name }) => name)).toEqual(['image', 'boxes', 'labels'])
  expect([await valuesOf(source, 'boxes'), await valuesOf(source, 'labels')]).toEqual([
    { '0.png': [20, 2, 40, 4] },
    { '0.png': [3] },
  ])
})

it('names the row and the box that is malformed', async () => {
  const good = { objects: { bbox: [[1, 2, 3, 4]], category: [0] } }
  const source = await open(
    folderOf(good, good, {
      objects: {
        bbox: [
          [1, 2, 3, 4],
          [1, 2],
        ],
        category: [0],
      },
    }),
    { boxes: { format: 'xywh' } },
  )
  expect(await failureOf(valuesOf(source, 'boxes'))).toMatch(/2\.png: in "objects.bbox", box 2 is \[1,2\]/)
  expect(await failureOf(valuesOf(source, 'labels'))).toMatch('1 values for 2 boxes')
})

it('makes one sample of the rows that each give a box of the same image', async () => {
  const rows = ['file,site,kind,bbox', 'a,x,dog,"[1,2,3,4]"', 'b,y,cat,', 'a,x,cat,"[5,6,7,8]"']
  const table = `${scratchFolder({ 'a.png': photo(), 'b.png': photo(), 't.csv': rows.join('\n') })}/t.csv`
  const options = { media: { image: '{file}.png' }, types: { kind: 'label' }, boxes: { format: 'xywh' } } as const
  const source = await open(table, options)
  const columns = await Promise.all(['boxes', 'labels', 'site'].map((field) => valuesOf(source, field)))
  expect(columns.map(Object.values)).toEqual([
    [[1, 2, 4, 6, 5, 6, 12, 14], []],
    [[1, 0], []],
    ['x', 'y'],
  ])
  expect(source.classes).toEqual(['cat', 'dog'])
  const apart = await open(table, { ...options, boxes: { format: 'xywh', sampleEachRow: true } })
  expect(apart.splits.train.length).toBe(3)
  const unnamed = folderOf({ bbox: [1, 2, 3, 4] }, { file_name: '0.png', bbox: [5, 6, 7, 8] })
  expect(await failureOf(open(unnamed, { boxes: options.boxes }))).toMatch('one box each of the same image')
})
