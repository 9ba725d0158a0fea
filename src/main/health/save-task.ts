import type { HealthReport } from '../../../engine/inspect/health/report.js'
import { saveCsv } from '../../../engine/inspect/health/save.js'
import { writeAtomically } from '../../../engine/runtime/write-file.js'

export interface SaveRequest {
  report: HealthReport
  format: 'csv' | 'json'
  file: string
}

export default function saveReport({ report, format, file }: SaveRequest): Promise<void> {
  return format === 'csv' ? saveCsv(report, file) : writeAtomically(file, `${JSON.stringify(report, null, 2)}\n`)
}
