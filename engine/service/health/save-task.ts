import type { HealthReport } from '../../inspect/health/report/report.js'
import { saveCsv } from '../../inspect/health/report/save.js'
import { withoutExcluded } from '../../inspect/health/report/without-excluded.js'
import { writeAtomically } from '../../runtime/write-file.js'

export interface SaveRequest {
  report: HealthReport
  /** The keys that the config excludes, and how many samples they name. */
  excluded: { keys: Set<string>; count: number }
  format: 'csv' | 'json'
  file: string
}

export default function saveReport({ report: whole, excluded, format, file }: SaveRequest): Promise<void> {
  const report = withoutExcluded(whole, excluded.keys, excluded.count)
  return format === 'csv' ? saveCsv(report, file) : writeAtomically(file, `${JSON.stringify(report, null, 2)}\n`)
}
