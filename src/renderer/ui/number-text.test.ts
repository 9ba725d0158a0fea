import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseNumber } from './number-text.js'

test.each([
  ['0,5', 0.5],
  ['0,500', 0.5],
  [' .5 ', 0.5],
  ['1e3', 1000],
  ['1,000', 1000],
  ['1 000', 1000],
  ['1_000', 1000],
  ['1,234.5', 1234.5],
  ['1.234,5', 1234.5],
  ['1.500', 1.5],
  ['−３', -3],
  ['4/3', 4 / 3],
  ['250ms', 250],
  ['1.1 s', 1100],
  ['1,5 S', 1500],
  ['500 µs', 0.5],
])('reads %j as %d ms', (text, value) => {
  expect(parseNumber(text, 'ms')).toBe(value)
})

test('converts sizes of memory', () => {
  expect([parseNumber('512 MiB', 'GiB'), parseNumber('2GB', 'B')]).toEqual([0.5, 2e9])
})

test.each(['', 'ms', '1 2', '1,2,3', '1.2.3', '12abc', '3 GiB', '1/0', '1e999', '0x10'])('refuses %j', (text) => {
  expect(parseNumber(text, 'ms')).toBeUndefined()
})

test('reads back any number that JavaScript writes', () => {
  const finite = fc.double({ noNaN: true, noDefaultInfinity: true })
  fc.assert(fc.property(finite, (value) => parseNumber(String(value)) === value))
})
