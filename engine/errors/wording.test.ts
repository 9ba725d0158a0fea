import { expect, test } from 'vitest'
import { formatMs } from './wording.js'

test('a short time is given in a unit that keeps its digits', () => {
  expect([0, 23.64, 0.0722, 0.00067, 0.00000556].map(formatMs)).toEqual([
    '0 ms',
    '23.6 ms',
    '0.0722 ms',
    '0.67 µs',
    '5.56 ns',
  ])
})
