import { totalMs } from '../measure/stretch.js'
import { HEADROOM, neededRate } from './choice.js'
import type { Ledger } from './ledger.js'
import type { Candidate, Trial } from './types.js'

export interface Prediction {
  /** The fewest workers that should keep up, or else the most that should help. */
  workers: number
  /** The most samples a second that any count of workers should give. */
  ceiling: number
}

/** How long a worker takes over one sample. */
export function workMs(trial: Trial): number {
  return trial.stageMs ? totalMs(trial.stageMs) : (1000 * Math.max(1, trial.workers)) / trial.samplesPerSecond
}

/** Whether the trial's threads wanted all of the rank's cores. */
export function coresBusy(ledger: Ledger, trial: Trial): boolean {
  return (ledger.costs(trial).demandMs * trial.samplesPerSecond) / 1000 >= 0.85 * ledger.goal.cores
}

/**
 * Predicts from one trial's stage costs. A worker gives one sample in its wall time, and the cores bound the total:
 * work that only computes has use for one worker a core, and work that waits has use for more.
 */
export function predict(ledger: Ledger, from: Trial, cache: Candidate['cache'] = from.cache): Prediction {
  const { goal, runner } = ledger
  const { cpuMs, demandMs } = ledger.costs(from)
  let savedMs = 0
  let savedCpuShare = 0
  if (cache !== from.cache && from.stageMs) {
    const share = Math.min(1, Math.max(0, ledger.cacheRoom({ ...from, cache })) / runner.fullCacheBytes(cache))
    const { read, decode, transform, collate } = from.stageMs
    // A shared cache may still read each source, to tell whether it has changed.
    const savedReadShare = cache === 'shared' ? 0 : share
    savedMs = savedReadShare * read + (cache === 'encoded' ? 0 : share * decode)
    // Reading mostly waits, so the CPU time goes to the other stages first.
    const readCpuMs = Math.max(0, Math.min(read, demandMs - decode - transform - collate))
    savedCpuShare = Math.min(0.95, (savedMs - savedReadShare * (read - readCpuMs)) / demandMs)
  }
  const wallMs = Math.max(workMs(from) - savedMs, workMs(from) / 1000)
  const waitsPerCompute = Math.max(1, wallMs / (demandMs * (1 - savedCpuShare)))
  const useful = Math.min(goal.maxWorkers, Math.max(1, Math.round(goal.cores * waitsPerCompute)))
  return {
    workers: Math.max(1, Math.min(useful, Math.ceil((HEADROOM * neededRate(goal) * wallMs) / 1000))),
    ceiling: 1000 * Math.min(goal.maxWorkers / wallMs, goal.cores / (cpuMs * (1 - savedCpuShare))),
  }
}
