import fc from 'fast-check'
import { expect, it } from 'vitest'
import type { Field } from '../../dataset/sample.js'
import { spellDecimal } from '../../formats/columnar/spelling.js'
import { betweenTest, orderKey } from './text-order.js'

const field = (spells: Field['spells']): Field => ({ name: 'a', kind: 'text', dtype: 'string', shape: [], spells })

it('orders decimals exactly, at any scale', () => {
  const unscaled = fc.oneof(fc.bigInt(-200n, 200n), fc.bigInt(-(10n ** 38n), 10n ** 38n))
  const property = fc.property(unscaled, unscaled, fc.nat(6), fc.nat(6), (a, b, scaleA, scaleB) => {
    const [keyA, keyB] = [spellDecimal(a, scaleA), spellDecimal(b, scaleB)].map((text) =>
      orderKey(text, field('decimal')),
    )
    const [left, right] = [a * 10n ** BigInt(scaleB), b * 10n ** BigInt(scaleA)]
    expect([keyA < keyB, keyA === keyB]).toEqual([left < right, left === right])
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

it('orders dates of any year, and takes a day to include its hours', () => {
  const dates = [
    '-000044-03-15',
    '-000001-01-01',
    '0800-12-25',
    '2024-02-29T23:59:59.5Z',
    '2024-03-01',
    '+010000-01-01',
  ]
  const keys = dates.map((text) => orderKey(text, field('date')))
  expect(keys.toSorted()).toEqual(keys)
  expect(dates.filter(betweenTest(field('date'), '800', '2024-02-29'))).toEqual(dates.slice(2, 4))
  expect(['1.00', '2.00', '10.00', '10.50'].filter(betweenTest(field('decimal'), '2', '1e1'))).toEqual([
    '2.00',
    '10.00',
  ])
})
