import { describe, expect, it } from 'vitest'
import type { Finding } from '../../../engine/inspect/health/report/report.js'
import { surplusKeys } from './surplus.js'

const finding = (key: string, more: Partial<Finding> = {}): Finding => ({
  kind: '',
  split: '',
  index: 0,
  key,
  message: '',
  ...more,
})
const copies = [finding('a', { set: 0, keep: true }), finding('b', { set: 0 }), finding('c', { set: 0 })]

describe('surplusKeys', () => {
  it('names each sample once, unless it is excluded already', () => {
    expect(surplusKeys([finding('a'), finding('a'), finding('b')], new Set('b'))).toEqual(['a'])
  })

  it('spares the copy that is marked to stay', () => {
    expect(surplusKeys(copies, new Set())).toEqual(['b', 'c'])
  })

  it('spares another copy when that one is excluded', () => {
    expect(surplusKeys(copies, new Set('a'))).toEqual(['c'])
  })
})
