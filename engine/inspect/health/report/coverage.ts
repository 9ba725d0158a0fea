import { formatCount, plural } from '../../../errors/wording.js'
import type { HealthReport } from './report.js'

export function describeCoverage({ complete, scanned, excluded, total }: HealthReport): string {
  const leftOut = excluded > 0 ? `, and left out ${formatCount(excluded)} that the config excludes` : ''
  return complete
    ? `Scanned ${plural(scanned, 'sample')}${leftOut}.`
    : `Partial scan: covered ${formatCount(scanned)} of ${plural(total, 'sample')}${leftOut}. Near duplicates and classes were not checked.`
}
