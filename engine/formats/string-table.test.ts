import { expect, test } from 'vitest'
import { packStrings, stringAt } from './string-table.js'

test('keeps each string whole, among ASCII and among other text', () => {
  const odd: Record<number, string> = { 3: '', 1024: 'é', 1500: '😀', 1501: '\ud83d', 1502: '\ude00' }
  const strings = Array.from({ length: 2500 }, (_, at) => odd[at] ?? `key ${at}`)
  const table = packStrings(strings)
  expect(strings.map((_, at) => stringAt(table, at))).toEqual(strings.map((text) => Buffer.from(text).toString()))
})
