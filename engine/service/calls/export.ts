import { z } from 'zod'
import type { ExportFile, ExportTarget } from '../../export/types.js'
import { takes } from './call.js'

const target = z.enum(['node', 'python', 'pytorch']) satisfies z.ZodType<ExportTarget>

export interface ExportPreview {
  /** With absolute paths, so that copied text works wherever it is pasted. */
  files: ExportFile[]
  warnings: string[]
}

export const exportCalls = {
  'export.preview': takes(target).returns<ExportPreview>(),
  /** Asks for a folder. Gives it back, or undefined if the user cancelled. */
  'export.save': takes(target).returns<string | undefined>(),
}
