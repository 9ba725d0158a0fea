import { existsSync, readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { preferHugePages } from './huge-pages.js'

const advisedRanges = () => readFileSync('/proc/self/smaps', 'utf8').match(/^VmFlags:.* hg\b/gm)?.length ?? 0

it('keeps the bytes, and gets its advice through where the system has huge pages', () => {
  const bytes = Buffer.alloc(40 * 2 ** 20, 7)
  const canAdvise = existsSync('/sys/kernel/mm/transparent_hugepage')
  const before = canAdvise ? advisedRanges() : 0
  preferHugePages(bytes)
  if (canAdvise) expect(advisedRanges()).toBe(before + 1)
  expect(bytes.equals(Buffer.alloc(bytes.length, 7))).toBe(true)
})
