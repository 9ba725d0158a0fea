import type { Config } from '../config/schema.js'
import type { Source } from '../formats/source.js'
import type { WorkOptions } from '../runtime/task.js'

export const EXPORT_TARGETS = ['node', 'python', 'pytorch'] as const
export type ExportTarget = (typeof EXPORT_TARGETS)[number]

export interface ExportFile {
  /** A POSIX path from the export's folder. */
  name: string
  text: string
}

export interface ExportOptions extends Pick<WorkOptions, 'signal'> {
  target: ExportTarget
  /** Where it will be saved. Without it every path is absolute, so the text can be pasted anywhere. */
  folder?: string
  /** The split that the script loads by default. */
  split?: string
  /** Hears of each setting that names nothing, and of what the target leaves out or may read otherwise. */
  onWarning?: (message: string) => void
}

/** What a target writes its script from. */
export interface ExportInput extends Pick<ExportOptions, 'signal' | 'onWarning'> {
  /** With every value written out, absolute paths, and the keys that excluded samples have now. */
  config: Config
  /** The one that the script loads by default. */
  split: string
  source: Source
  /** The dataset's file name or pattern inside `source.root`, or '' where it is that whole folder. */
  withinRoot: string
  /** The form in which the export names an absolute path: relative to its own folder, or unchanged. */
  place: (file: string) => string
}
