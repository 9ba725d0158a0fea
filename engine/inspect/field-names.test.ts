import { expect, it } from 'vitest'
import { parseConfig } from '../config/parse.js'
import { openSource } from '../formats/open.js'
import { openDataset, SharedMemoryDataset } from '../index.js'
import { runCli, scratchFolder } from '../testing/environment.js'
import { scanHealth } from './health/scan.js'
import { inspectorOf } from './testing/inspectors.js'

const folder = scratchFolder({
  'rows.jsonl': '{"__proto__":1.5,"constructor":"a"}\n{"__proto__":null,"constructor":"b"}\n',
})

it('keeps fields that are named like the members of every object', async () => {
  const first = [
    ['__proto__', 1.5],
    ['constructor', 'a'],
  ]
  const sample = await (await openDataset(folder)).get(0)
  expect(Object.entries(sample)).toEqual(first)
  expect(Object.entries(SharedMemoryDataset.from([sample]).get(0))).toEqual(first)
  expect(runCli(['head', folder, '-n', '1']).stdout).toBe('{"__proto__":1.5,"constructor":"a"}\n')

  const source = await openSource(parseConfig({ version: 1, dataset: { path: folder } }).dataset)
  const inspector = inspectorOf(source)
  expect(await inspector.previews('train', [0], ['__proto__'], 64)).toMatchObject([{ values: [{ text: '1.5' }] }])
  expect((await inspector.statistics('train')).fields).toMatchObject([
    { field: '__proto__', missing: 1 },
    { field: 'constructor', missing: 0 },
  ])
  expect((await scanHealth(source)).findings).toMatchObject([{ kind: 'missing-value', field: '__proto__', index: 1 }])
})
