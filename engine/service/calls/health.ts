import { z } from 'zod'
import type { HealthReport } from '../../inspect/health/report/report.js'
import type { Progress } from '../../runtime/task.js'
import { takes } from './call.js'

export const reportFormat = z.enum(['json', 'csv'])

export interface KeptScan {
  at: string
  report: HealthReport
}

export const healthCalls = {
  /** The dataset's last scan, unless the data or the way that it is read has changed since. */
  'health.last': takes(z.undefined()).returns<KeptScan | undefined>(),
  /** Takes in new files first. Cancelling gives a partial report. */
  'health.scan': takes(z.undefined()).returns<HealthReport, Progress>(),
}
