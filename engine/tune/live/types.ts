import type { Assessment, Summary } from '../measure/types.js'

/** One point of the live charts. */
export interface LivePoint extends Pick<
  Summary,
  'samplesPerSecond' | 'queueDepth' | 'waitMedianMs' | 'waitP95Ms' | 'cpuCores' | 'memoryBytes'
> {
  /** Since the run began. */
  seconds: number
  /** The rate that training needs, or null when flat out. */
  needed: number | null
  prefetch: number
}

/** Where a setting changed. */
export interface Mark {
  seconds: number
  label: string
}

export interface LiveUpdate {
  point?: LivePoint
  mark?: Mark
  epoch?: number
  /** Covers the time since the last change. */
  assessment?: Assessment
}

export interface LiveGoal {
  /** 0 is flat out. */
  stepMs: number
  memoryBudget: number
}
