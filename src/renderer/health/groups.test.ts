import fc from 'fast-check'
import { expect, it } from 'vitest'
import type { Finding } from '../../../engine/inspect/health/report/report.js'
import { Groups } from './groups.js'

const plain = (kind: string, keys: string): Finding[] =>
  [...keys].map((key) => ({ kind, split: '', index: 0, key, message: '' }))
/** The first copy is the one to keep. */
const copies = (kind: string, keys: string): Finding[] =>
  plain(kind, keys).map((finding, at) => ({ ...finding, set: 0, keep: at === 0 }))

it('spares the copy that is marked to stay, or else the next', () => {
  const groups = new Groups([...copies('duplicate', 'abc'), ...plain('blank', 'xxy')])
  expect(groups.surplus('duplicate', new Set())).toEqual(['b', 'c'])
  expect(groups.surplus('duplicate', new Set('a'))).toEqual(['c'])
  expect(groups.surplus('blank', new Set('y'))).toEqual(['x'])
})

it('leaves a copy whatever groups are excluded, in whatever order', () => {
  const group = fc.tuple(fc.boolean(), fc.shuffledSubarray([...'abcd'], { minLength: 1, maxLength: 3 }))
  const property = fc.property(fc.array(group, { maxLength: 5 }), (others) => {
    const findings = others.flatMap(([isSet, keys], at) => (isSet ? copies : plain)(`${at}`, keys.join('')))
    const groups = new Groups([...findings, ...copies('leak', 'abcd')])
    const excluded = new Set<string>()
    for (const kind of [...others.keys(), 'leak'])
      for (const key of groups.surplus(`${kind}`, excluded)) excluded.add(key)
    expect(excluded.size).toBe(3)
  })
  fc.assert(property, { seed: 1 })
})

it('restores nothing that another group excluded', () => {
  const findings = [...plain('blank', 'ab'), ...plain('outlier', 'bc')]
  const groups = new Groups(findings)
  groups.noteExcluded('blank', ['a', 'b'])
  groups.noteExcluded('outlier', ['c'])
  expect(groups.restorable('outlier', new Set('abc'))).toEqual(['c'])
  expect(groups.restorable('blank', new Set('ab'))).toEqual(['a', 'b'])
  expect(new Groups(findings).restorable('outlier', new Set('abc'))).toEqual(['c'])
})
