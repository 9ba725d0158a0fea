import type { Finding } from '../../../engine/inspect/health/report/report.js'

/**
 * The keys that excluding a whole group adds. A set of copies always keeps one: where the user has excluded the copy
 * that would have stayed, the next takes its place.
 */
export function surplusKeys(findings: readonly Finding[], excluded: ReadonlySet<string>): string[] {
  const remaining = findings.filter(({ key }) => !excluded.has(key))
  const setsWithSurvivor = new Set(remaining.filter(({ keep }) => keep).map(({ set }) => set))
  const keys = new Set<string>()
  for (const { key, set, keep } of remaining) {
    if (set !== undefined && !setsWithSurvivor.has(set)) setsWithSurvivor.add(set)
    else if (!keep) keys.add(key)
  }
  return [...keys]
}
