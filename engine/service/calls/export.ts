import { z } from 'zod'
import type { Tuning } from '../../export/pytorch/tuning.js'
import type { ExportFile, ExportTarget } from '../../export/types.js'
import { takes } from './call.js'

export const exportTarget = z.enum(['node', 'python', 'pytorch']) satisfies z.ZodType<ExportTarget>

export interface ExportPreview {
  /** With absolute paths, so that copied text works wherever it is pasted. */
  files: ExportFile[]
  warnings: string[]
  /** Whether PyTorch's settings were measured for the exported split, and for which step time. */
  tuning: Tuning
  tunedStepMs?: number
}

export const exportCalls = {
  'export.preview': takes(exportTarget).returns<ExportPreview>(),
}
