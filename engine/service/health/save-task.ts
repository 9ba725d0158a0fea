import type { HealthReport } from '../../inspect/health/report/report.js'
import { saveCsv } from '../../inspect/health/report/save.js'
import { writeAtomically } from '../../runtime/write-file.js'

export interface SaveRequest {
  report: HealthReport
  format: 'csv' | 'json'
  file: string
}

export default function saveReport({ report, format, file }: SaveRequest): Promise<void> {
  return format === 'csv' ? saveCsv(report, file) : writeAtomically(file, `${JSON.stringify(report, null, 2)}\n`)
}
