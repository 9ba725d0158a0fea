import { STAGES, type Stage } from '../../errors/errors.js'

/** One stage's work on one sample, or on several where they are handled together. */
export interface Span {
  stage: Stage
  index: number
  /** On the clock of `performance.timeOrigin + performance.now()`. */
  startMs: number
  durationMs: number
}

/** Four numbers a span. Objects are too slow to send between threads and to keep by the thousand. */
export type PackedSpans = number[]
export const SPAN_NUMBERS = 4

export function addSpan(spans: PackedSpans, { stage, index, startMs, durationMs }: Span): void {
  spans.push(STAGES.indexOf(stage), index, startMs, durationMs)
}

export function unpackSpan([stage, index, startMs, durationMs]: PackedSpans): Span {
  return { stage: STAGES[stage], index, startMs, durationMs }
}
