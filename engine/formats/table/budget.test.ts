import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { parseJson } from './json.js'
import { coded, readContent } from './testing/tables.js'

beforeEach(() => void vi.stubEnv('BATCHSCOPE_MEMORY_LIMIT', '10000000'))
afterEach(() => void vi.unstubAllEnvs())

test.each([
  ['a.csv', () => `x\n${'1\n'.repeat(300_000)}`, /limit of 250,000 rows/],
  ['a.jsonl', () => '{"x":1}\n'.repeat(250_001), /limit of 250,000 rows/],
  ['a.jsonl', () => `{"x":[${'{},'.repeat(200_000)}{}]}\n`, /line 1 has so many nested values/],
  ['a.jsonl', () => `{"x":"${'a'.repeat(2 ** 23)}"}\n`, /longer than the limit of 8.0 MiB/],
])('%s number %# is refused when it would pass the memory limit', async (name, content, message) => {
  await expect(readContent(name, content())).rejects.toMatchObject(coded('LIMIT_EXCEEDED', message))
})

test('as many plain numbers fit', () => {
  expect(parseJson(`[${'1,'.repeat(200_000)}1]`)).toHaveLength(200_001)
})
