import path from 'node:path'
import { expect, it } from 'vitest'
import { tarFile } from '../../formats/testing/builders.js'
import { scratchFolder } from '../../testing/environment.js'
import { indexDataset, stillServes } from './indexing.js'

it('indexes again only for a field that exists when it is asked for', async () => {
  const folder = scratchFolder({
    'shard.tar': await tarFile([
      ['0.txt', 'a'],
      ['0.cls', '1'],
    ]),
  })
  const dataset = { path: path.join(folder, 'shard.tar'), exclude: [] }
  const whole = await indexDataset(dataset, {})
  expect(stillServes(whole, { ...dataset, fields: ['txt'] })).toBe(true)

  const withKey = { ...dataset, fields: ['txt', '__key__'] }
  expect(stillServes(whole, withKey)).toBe(false)
  const named = await indexDataset(withKey, {})
  expect(named.source.splits.train.fields.map(({ name }) => name)).toContain('__key__')
  expect(stillServes(named, withKey)).toBe(true)
})
