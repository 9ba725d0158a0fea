import { expect, it } from 'vitest'
import { parseConfig } from '../../../config/parse.js'
import { openSource } from '../../../formats/open.js'
import { scratchFolder } from '../../../testing/environment.js'
import { scanHealth } from '../scan.js'

async function copiesIn(header: string, train: string[], test: string[]): Promise<string[]> {
  const text = (rows: string[]): string => [header, ...rows].join('\n')
  const path = scratchFolder({ 'train.csv': text(train), 'test.csv': text(test) })
  const { findings } = await scanHealth(await openSource(parseConfig({ version: 1, dataset: { path } }).dataset))
  return findings.filter(({ kind }) => kind.startsWith('duplicate')).map(({ key }) => key)
}

it.each([
  ['', ['7', '2', '9', '4', '30']],
  ['Unnamed: 0.1', ['7', '2', '9', '4', '30']],
  ['customer_uuid', ['a7', 'b2', 'c9', 'd4', 'e3']],
  ['ID_code', ['train_0', 'train_1', 'train_2', 'test_0', 'test_1']],
  ['case', ['3', '1', '5', '4', '2']],
])('sees a leak behind a first column named "%s"', async (name, ids) => {
  const rows = ['x,1.5', 'y,2.5', 'z,3.5', 'y,2.5', 'w,4.5'].map((row, at) => `${ids[at]},${row}`)
  expect(await copiesIn(`${name},word,size`, rows.slice(0, 3), rows.slice(3))).toEqual(['test.csv#0', 'train.csv#1'])
})

it('takes ids for data where they repeat, or where nothing else tells the rows apart', async () => {
  expect(await copiesIn('user_id,film_id,stars', ['1,1,5', '1,2,5', '2,1,5', '2,3,4'], ['2,2,5', '3,2,4'])).toEqual([])
  expect(await copiesIn('image_id,width', ['a,8', 'b,8', 'c,8', 'd,8'], ['e,8', 'f,8'])).toEqual([])
})
