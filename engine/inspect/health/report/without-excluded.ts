import { groupBy } from '../duplicates/families.js'
import type { Finding, HealthReport } from './report.js'

/** What copies must differ in for their set to be a finding. */
const sideOf = ({ kind, split, label, key }: Finding): string => (kind.endsWith('-leak') ? split : (label ?? key))

/** Copies that are left alone, or on one side, are no longer a finding. */
function remainingOf(set: Finding[]): Finding[] {
  const [first] = set
  if (set.every((copy) => sideOf(copy) === sideOf(first))) return []
  return set.map((copy) => ({ ...copy, keep: sideOf(copy) === sideOf(first) }))
}

/** The report of a scan of every sample, as it stands once `count` of them, with these keys, are left out. */
export function withoutExcluded(report: HealthReport, keys: ReadonlySet<string>, count: number): HealthReport {
  const aboutClass = new Set(report.kinds.filter((summary) => summary.aboutClass).map(({ kind }) => kind))
  const left = report.findings.filter(({ kind, key }) => aboutClass.has(kind) || !keys.has(key))
  const findings = groupBy(left, (finding) =>
    finding.set === undefined ? finding : `${finding.kind} ${finding.set}`,
  ).flatMap((group) => (group[0].set === undefined ? group : remainingOf(group)))
  const kinds = report.kinds.map((summary) => {
    const listed = findings.filter(({ kind }) => kind === summary.kind).length
    return { ...summary, listed, count: summary.count - summary.listed + listed }
  })
  const scanned = report.complete ? report.total - count : Math.min(report.scanned, report.total - count)
  return { ...report, scanned, excluded: count, kinds: kinds.filter((summary) => summary.count > 0), findings }
}
