import { z } from 'zod'
import type { HealthReport } from '../../inspect/health/report/report.js'
import type { Progress } from '../../runtime/task.js'
import { takes } from './call.js'

export const reportFormat = z.enum(['json', 'csv'])

export const healthCalls = {
  /** Cancelling gives a partial report. */
  'health.scan': takes(z.undefined()).returns<HealthReport, Progress>(),
}
