const SMALLEST_MS = 0.001
const GROWTH = Math.log(1.02)
const BUCKETS = 1100

/** Percentiles of durations to within 1%, in constant memory however long the run. */
export class Histogram {
  private readonly counts = new Float64Array(BUCKETS)
  private total = 0

  add(ms: number): void {
    const bucket = ms <= SMALLEST_MS ? 0 : Math.round(Math.log(ms / SMALLEST_MS) / GROWTH)
    this.counts[Math.min(BUCKETS - 1, bucket)]++
    this.total++
  }

  /** The nearest-rank percentile, for a `share` from 0 to 1. */
  percentile(share: number): number {
    let remaining = Math.max(1, Math.ceil(share * this.total))
    const bucket = this.counts.findIndex((count) => (remaining -= count) <= 0)
    return bucket <= 0 ? 0 : SMALLEST_MS * Math.exp(bucket * GROWTH)
  }
}
