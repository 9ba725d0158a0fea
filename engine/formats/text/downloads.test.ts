import path from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import type { DatasetConfig } from '../../dataset/options.js'
import type { BatchscopeError } from '../../errors/errors.js'
import { pinExclusions } from '../../sampling/exclusions.js'
import { listFiles } from '../../storage/listing/list.js'
import { scratchFolder } from '../../testing/environment.js'
import { failureOf, open, samplesOf } from '../testing/datasets.js'
import { jsonTables } from './json-files.js'

function openFile(name: string, content: string | Buffer, options: Partial<DatasetConfig> = {}) {
  return open(path.join(scratchFolder({ [name]: content }), name), options)
}

async function readingsOf(opening: Promise<unknown>) {
  const { details } = (await opening.catch((error: unknown) => error)) as BatchscopeError
  return Promise.all(details.readings!.map(async ({ dataset }) => samplesOf(await open('', dataset))))
}

describe('a JSON array', () => {
  const asJson = { format: 'jsonl' }

  test('gives its records, however it is laid out and encoded', async () => {
    const text = fc.string({ unit: fc.constantFrom(...'a"\\,[]{}\n é😀') })
    const records = fc.array(fc.record({ t: text.map((own) => `t${own}`), o: fc.record({ list: fc.array(text) }) }), {
      minLength: 1,
    })
    const holds = async (rows: object[], indent: number, encoding: 'utf8' | 'utf16le') => {
      const saved = Buffer.from(`\ufeff${JSON.stringify(rows, null, indent).replaceAll('\n', '\r\n')}`, encoding)
      expect(await samplesOf(await openFile('a.json', saved, asJson))).toEqual(rows)
    }
    const property = fc.asyncProperty(records, fc.nat(2), fc.constantFrom('utf8', 'utf16le'), holds)
    await fc.assert(property, { seed: 15, numRuns: 20 })
  })

  test.each([
    ['[{"a":1},{"a":', /DATA_TRUNCATED.*never closed/],
    ['[{"a":1} {"a":2}]', /DATA_CORRUPT.*"\{" after record 1/],
    ['[{"a":1},]', /DATA_CORRUPT.*after record 1/],
    ['[{"a":1}][{"a":2}]', /DATA_CORRUPT.*"\[" after record 1/],
    ['[{"a":1},\n\n{"a":oops}]', /DATA_CORRUPT.*record 2 has invalid JSON/],
    ['[1,2]', /FORMAT_UNSUPPORTED.*\nSave one array of objects/],
  ])('refuses %j', async (text, message) => {
    expect(await failureOf(openFile('a.json', text, asJson))).toMatch(message)
  })
})

test('only the .json files that hold records are data', async () => {
  const lines = '{"a":1}\n{"a":2}\n'
  const tablesIn = async (files: Record<string, string>) => [
    ...(await jsonTables(await listFiles(scratchFolder(files)))),
  ]
  const others = { 'loader.json': '{"version":1}', 'info.json': '{\n"a":{}\n}', 'names.json': '["cat"]' }
  expect(await tablesIn({ ...others, 'train.json': lines, 'val.json': ' [ {"a":1}]', 'test.json': '{"a":1}' })).toEqual(
    ['test.json', 'train.json', 'val.json'],
  )
  expect(await tablesIn(others)).toEqual([])
  expect(await tablesIn({ 'train.jsonl': lines, 'test.json': lines, 'log.json': lines })).toEqual(['test.json'])
  expect(await tablesIn({ 'data.csv': 'a\n1', 'train.json': lines })).toEqual([])
  expect(await tablesIn({ '1.jpg': '', '1.json': '[{"box":1}]' })).toEqual([])
})

test.each([
  ['csv', 'x\n1\n'],
  ['jsonl', '{"x":1}\n'],
])('partition folders are columns of %s, and no part of an exclusion’s digest', async (ending, text) => {
  const names = ['kind=a%20b/year=2023', 'kind=__HIVE_DEFAULT_PARTITION__/year=2024'].map((at) => `${at}/p.${ending}`)
  const source = await open(scratchFolder(Object.fromEntries(names.toReversed().map((name) => [name, text]))))
  expect(await samplesOf(source)).toEqual([
    { x: 1, kind: null, year: 2024 },
    { x: 1, kind: 'a b', year: 2023 },
  ])
  const digestOf = async (opened: typeof source, name: string) =>
    Object.values((await pinExclusions({ exclude: [`${name}#0`], excludeDigests: {} }, opened)).excludeDigests)
  expect(await digestOf(source, names[0])).toEqual(await digestOf(await openFile(`p.${ending}`, text), `p.${ending}`))
})

test.each([
  ['a.csv', 'word,n\nnull,-9\neins,2\n'],
  ['a.jsonl', '{"word":"null","n":"-9"}\n{"word":"eins","n":2}\n'],
])('"missing" may name columns of %s', async (name, text) => {
  expect(await samplesOf(await openFile(name, text, { missing: { n: ['-9', 'null'] } }))).toEqual([
    { word: 'null', n: null },
    { word: 'eins', n: 2 },
  ])
  expect(await failureOf(openFile(name, text, { missing: { wrd: [] } }))).toMatch(/"dataset.missing" names "wrd"/)
})

describe('a header that recurs', () => {
  test('as a class may be data', async () => {
    const readings = await readingsOf(openFile('a.csv', 'ham,Hello\nspam,Win\nham,Lunch\nspam,Free\n'))
    expect(readings.map(({ length }) => length)).toEqual([4, 3])
  })

  test('whole may be left out', async () => {
    const [skipped, kept] = await readingsOf(openFile('a.csv', '"a","b"\n1,2\n\ufeff"a","b"\n3,4\n'))
    expect(skipped).toEqual([
      { a: 1, b: 2 },
      { a: 3, b: 4 },
    ])
    expect(kept).toHaveLength(3)
  })

  test.each(['word,count\nword,3\nword,4\nthe,9\n', 'word,kind\nthe,x\nword,y\nsun,y\n'])(
    'by chance is none: %j',
    async (text) => {
      expect(await samplesOf(await openFile('a.csv', text))).toHaveLength(3)
    },
  )
})
