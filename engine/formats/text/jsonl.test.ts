import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Tensor } from '../../tensor/tensor.js'
import { coded, damaged, outcomeOf, readContent } from '../table/testing/tables.js'
import { index } from './jsonl.js'

const CLEAN =
  '{"id":9007199254740993,"text":"007 é\\n","box":[[1,2.5]],"meta":{"n":[null]}}\n{"text":"null","id":1,"box":[]}\n'

test.each<[string, string | Uint8Array]>([
  ['clean', CLEAN],
  ['a byte-order mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['CR', CLEAN.replaceAll('\n', '\r')],
  ['blank lines', `\n${CLEAN.replaceAll('\n', '\n  \n')}`],
  ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['gzip', gzipSync(CLEAN.trimEnd())],
])('%s', async (_, content) => {
  const { rows, description } = await readContent('a.jsonl', content)
  expect(rows).toEqual([
    { id: 9007199254740993n, text: '007 é\n', box: Tensor.from('float64', [1, 2.5], [1, 2]), meta: { n: [null] } },
    { id: 1n, text: 'null', box: Tensor.zeros('float64', [0, 2]), meta: null },
  ])
  expect(description.fields[2]).toMatchObject({ kind: 'tensor', shape: [null, 2] })
})

test.each<[string[], string, unknown[]]>([
  [['1', '2.0', 'NaN', 'null'], 'float64', [1, 2, NaN, null]],
  [['18446744073709551615', '0'], 'uint64', [2n ** 64n - 1n, 0n]],
  [['9007199254740993', '0.5'], 'json', [9007199254740993n, 0.5]],
  [['1', '"1"', 'true'], 'json', [1, '1', true]],
  [['[9007199254740993]'], 'int64', [Tensor.from('int64', [9007199254740993n])]],
  [['[true]', '[]'], 'bool', [Tensor.from('bool', [true]), Tensor.zeros('bool', [0])]],
  [['[[1],[2,3]]'], 'json', [[[1], [2, 3]]]],
  [['[1]', '[[1]]'], 'json', [[1], [[1]]]],
  [['[1,null]'], 'json', [[1, null]]],
  [['{"id":-9007199254740993}'], 'json', [{ id: -9007199254740993n }]],
])('%j is %s', async (cells, dtype, values) => {
  const { rows, dtypes } = await readContent('a.jsonl', cells.map((cell) => `{"x":${cell}}\n`).join(''))
  expect([dtypes.x, rows.map(({ x }) => x)]).toEqual([dtype, values])
})

test('numbers written as text, or mixed with it, come with a warning and can be converted', async () => {
  const content = '{"x":"1.5","y":2}\n{"x":"2","y":"n/a"}\n'
  expect((await readContent('a.jsonl', content)).warnings).toEqual([
    expect.stringMatching(/"x".*spells numbers/),
    expect.stringMatching(/"n\/a" on line 2/),
  ])
  const { rows, warnings } = await readContent('a.jsonl', content, { types: { x: 'float64' }, missing: ['n/a'] })
  expect([rows, warnings]).toEqual([
    [
      { x: 1.5, y: 2n },
      { x: 2, y: null },
    ],
    [],
  ])
})

test.each<[string, string, RegExp]>([
  ['{"a":1}\n\n{"a":', 'DATA_CORRUPT', /line 3 has invalid JSON/],
  ['{"a":1}{"a":2}\n', 'DATA_CORRUPT', /line 1 .* expected the end/],
  ['[1,2]\n[3,4]', 'FORMAT_UNSUPPORTED', /one object on each line/],
  ['{\n "a": 1\n}', 'FORMAT_UNSUPPORTED', /many lines/],
  [`{"a":${'['.repeat(200)}`, 'LIMIT_EXCEEDED', /128 levels/],
  ['', 'DATASET_EMPTY', /is empty/],
])('bad file %# is refused', async (content, code, message) => {
  await expect(readContent('a.jsonl', content)).rejects.toMatchObject(coded(code, message))
})

test('a damaged file gives values or a coded error', async () => {
  const outcomes = new Set<string>()
  const property = fc.asyncProperty(damaged(Buffer.from(CLEAN), Buffer.from('"\\[]{},.e-0\n')), async (bytes) => {
    outcomes.add(await outcomeOf(index, 'a.jsonl', bytes))
  })
  await fc.assert(property, { seed: 4, numRuns: 600 })
  expect([...outcomes]).toEqual(expect.arrayContaining(['read', 'DATA_CORRUPT']))
})
