import { TIE } from '../search/choice.js'
import type { Ledger } from '../search/ledger.js'
import { coresBusy } from '../search/predict.js'
import type { Candidate, Trial } from '../search/types.js'

const WORKER_COUNTS = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128]
const PREFETCH_FACTORS = [2, 4]

/** Raises num_workers until training is fed or more stops helping, at each prefetch_factor. */
export async function sweepPyTorch(
  ledger: Ledger,
  base: Candidate = { batchSize: ledger.goal.batchSize, workers: 0, prefetch: 2, cache: 'none', device: 'cpu' },
  measure = (candidate: Candidate) => ledger.trial(candidate),
): Promise<void> {
  const { maxWorkers, cores } = ledger.goal
  await measure({ ...base, workers: 0, prefetch: 2 })
  let bestRate = 0
  for (const workers of WORKER_COUNTS.filter((count) => count <= maxWorkers)) {
    const row: Trial[] = []
    for (const prefetch of PREFETCH_FACTORS) {
      const trial = await measure({ ...base, workers, prefetch })
      if (trial) row.push(trial)
    }
    const fed = row.some((trial) => trial.keepsUp)
    if (fed || row.length === 0) await measure({ ...base, workers, prefetch: 1 })
    // Two workers are always measured, since a chart needs a slope.
    if (row.length === 0 || (fed && workers > 1)) return
    const rate = Math.max(...row.map((trial) => trial.samplesPerSecond))
    if (workers > cores && (rate < (1 + TIE) * bestRate || coresBusy(ledger, row[0]))) return
    bestRate = Math.max(bestRate, rate)
  }
}
