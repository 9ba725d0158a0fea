import type { HealthReport } from '../../inspect/health/report.js'
import { saveCsv } from '../../inspect/health/save.js'
import { writeAtomically } from '../../runtime/write-file.js'

export interface SaveRequest {
  report: HealthReport
  format: 'csv' | 'json'
  file: string
}

export default function saveReport({ report, format, file }: SaveRequest): Promise<void> {
  return format === 'csv' ? saveCsv(report, file) : writeAtomically(file, `${JSON.stringify(report, null, 2)}\n`)
}
