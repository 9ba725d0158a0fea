import fc from 'fast-check'
import { expect, test } from 'vitest'
import { reverted } from './revert.js'

const [crop, small, old, fitted, typed] = [{ size: 9 }, { size: 4 }, { mean: [1] }, { mean: [2] }, { mean: [3] }]

test.each([
  ['a later edit of another key', { a: 1, b: 1 }, { a: 2, b: 1 }, { a: 2, b: 5 }, { a: 1, b: 5 }],
  ['a later edit of the same key', { a: 1 }, { a: 2 }, { a: 3 }, { a: 3 }],
  ['later exclusions', ['a'], ['a', 'b', 'c'], ['a', 'c', 'd'], ['a', 'd']],
  ['exclusions since a restore', ['a', 'b'], [], ['b', 'c'], ['b', 'c', 'a']],
  ['an edit of another op', [old, crop], [fitted, crop], [fitted, small], [old, small]],
  ['an edit of the same op', [crop, old], [crop, fitted], [crop, typed], [crop, typed]],
  ['an op that joined a new list', {}, { x: [fitted] }, { x: [crop, fitted] }, { x: [crop] }],
])('keeps %s', (_name, before, after, now, expected) => {
  expect(reverted(before, after, now)).toEqual(expected)
})

test('gives back what was there when nothing came after', () => {
  const json = fc.jsonValue()
  fc.assert(fc.property(json, json, (a, b) => JSON.stringify(reverted(a, b, b)) === JSON.stringify(a)))
})
