import fc from 'fast-check'
import { expect, test } from 'vitest'
import { keepUnchanged } from './json.js'

test('an edit keeps the identity of each part that it leaves alone', () => {
  const old = { dataset: { exclude: ['a', 'b'] }, ops: [{ size: 1 }, { size: 2 }] }
  const next = keepUnchanged(old, { dataset: { exclude: ['a', 'b'] }, ops: [{ size: 1 }, { size: 3 }] })
  expect(next.dataset).toBe(old.dataset)
  expect(next.ops[0]).toBe(old.ops[0])
  expect(next.ops[1]).toEqual({ size: 3 })
})

test('the result reads as the new value does, in the same order of keys', () => {
  const value = fc.jsonValue({ stringUnit: fc.constantFrom('a', 'b', '0', '__proto__', 'length') })
  fc.assert(
    fc.property(value, value, (old, next) => {
      expect(JSON.stringify(keepUnchanged(old, next))).toBe(JSON.stringify(next))
    }),
  )
  expect(Object.keys(keepUnchanged({ a: 1, b: 2 }, { b: 2, a: 1 }))).toEqual(['b', 'a'])
})
