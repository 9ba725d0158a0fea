import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseJson } from './json.js'

/** Integers that JSON.parse would round are the one intended difference, and -0 has no integer form. */
const rounded = (value: unknown) =>
  JSON.stringify(value, (_, inner) => (typeof inner === 'bigint' ? Number(inner) : inner))

function attempt(parse: (text: string) => unknown, text: string) {
  try {
    return rounded(parse(text))
  } catch {
    return 'refused'
  }
}

test('agrees with JSON.parse on valid text', () => {
  const property = fc.property(fc.json({ stringUnit: 'binary' }), (text) => {
    expect(rounded(parseJson(text))).toBe(rounded(JSON.parse(text)))
  })
  fc.assert(property, { seed: 4, numRuns: 500 })
})

test('accepts and refuses what JSON.parse does', () => {
  const pieces = fc.constantFrom(...'0019.-eE+[]{},:" \\', 'null', '"a"', '0.123456789012', '12345678')
  const property = fc.property(fc.string({ unit: pieces, maxLength: 6 }), (text) => {
    expect(attempt(parseJson, text)).toBe(attempt(JSON.parse, text))
  })
  fc.assert(property, { seed: 4, numRuns: 3000 })
})

test('keeps large integers, and a key named __proto__', () => {
  expect(parseJson('[9007199254740991, 9007199254740993, -Infinity]')).toEqual([2 ** 53 - 1, 2n ** 53n + 1n, -Infinity])
  expect(Object.entries(parseJson('{"__proto__":{"a":1}}') as object)).toEqual([['__proto__', { a: 1 }]])
})
