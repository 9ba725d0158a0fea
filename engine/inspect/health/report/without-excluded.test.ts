import { expect, it } from 'vitest'
import type { HealthReport } from './report.js'
import { withoutExcluded } from './without-excluded.js'

it('drops a conflict once the copies that are left agree', () => {
  const kind = 'duplicate-label-conflict'
  const findings = Object.entries({ a: 'cat', b: 'dog', c: 'dog' }).map(([key, label], index) => ({
    kind,
    split: 'train',
    index,
    key,
    message: '',
    label,
    set: 0,
    keep: index === 0,
  }))
  const kinds = [{ kind, title: '', severity: 'warning' as const, advice: '', count: 3, listed: 3 }]
  const report: HealthReport = { version: 1, complete: true, scanned: 9, excluded: 0, total: 9, kinds, findings }
  expect(withoutExcluded(report, new Set(), 0)).toEqual(report)
  expect(withoutExcluded(report, new Set('a'), 1)).toMatchObject({ scanned: 8, excluded: 1, kinds: [], findings: [] })
  expect(withoutExcluded(report, new Set('b'), 1).kinds).toMatchObject([{ count: 2, listed: 2 }])
})
