/**
 * The share of the time that training would wait, given how long each batch took flat out.
 * `depth` is how many batches may be built ahead: uneven batches need more, even when their mean keeps up.
 */
export function replayWaitShare(intervalsMs: readonly number[], stepMs: number, depth: number): number {
  if (stepMs === 0) return 1
  const takenAt: number[] = []
  let builtAt = 0
  let askedAt = 0
  let waitedMs = 0
  // The first lap fills the queue as a long run would, and only the second counts.
  for (const [at, interval] of [...intervalsMs, ...intervalsMs].entries()) {
    const allowedAt = depth === 0 ? askedAt : (takenAt[at - depth] ?? 0)
    builtAt = Math.max(builtAt, allowedAt) + interval
    takenAt.push(Math.max(askedAt, builtAt))
    if (at >= intervalsMs.length) waitedMs += takenAt[at] - askedAt
    askedAt = takenAt[at] + stepMs
  }
  return waitedMs / (waitedMs + intervalsMs.length * stepMs)
}
