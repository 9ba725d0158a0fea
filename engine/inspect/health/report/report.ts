export const REPORT_VERSION = 1

/** An error stops a run, a warning misleads it, and a note is worth a look. */
export type Severity = 'error' | 'warning' | 'note'

export interface FindingKind {
  kind: string
  title: string
  severity: Severity
  /** Why it matters, and what to do. */
  advice: string
  /** Findings about a whole class are not mended by excluding a sample. */
  aboutClass?: boolean
}

export interface SampleRef {
  split: string
  index: number
  key: string
}

export interface Finding {
  kind: string
  split: string
  /** Null, with an empty key, for a class that is missing from the split, or an annotation with no image. */
  index: number | null
  key: string
  message: string
  field?: string
  /** Copies of one sample share this number, and follow each other. */
  set?: number
  /** The copy that stays when the others of its set are excluded. */
  keep?: boolean
  /** This copy's label, where the copies' labels conflict. */
  label?: string
  /** Another copy, or a sample of the missing class. */
  related?: SampleRef
}

export interface KindSummary extends FindingKind {
  count: number
  /** Fewer than `count` once there are too many to list. */
  listed: number
}

export interface HealthReport {
  version: typeof REPORT_VERSION
  /** False if the scan was cancelled. The absence of findings then proves nothing. */
  complete: boolean
  scanned: number
  /** The samples that were left out because `dataset.exclude` names them. */
  excluded: number
  total: number
  /** The kinds that were found, gravest first. */
  kinds: KindSummary[]
  findings: Finding[]
}
