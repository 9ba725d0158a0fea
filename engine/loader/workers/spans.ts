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

export function addSpan(spans: PackedSpans, { stage, index, startMs, durationMs }: Span): void {
  spans.push(STAGES.indexOf(stage), index, startMs, durationMs)
}

export function spanCount(spans: PackedSpans): number {
  return spans.length / 4
}

export function* unpackSpans(spans: PackedSpans): Generator<Span> {
  for (let at = 0; at < spans.length; at += 4) {
    yield { stage: STAGES[spans[at]], index: spans[at + 1], startMs: spans[at + 2], durationMs: spans[at + 3] }
  }
}
