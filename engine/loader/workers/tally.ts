import { STAGES, type Stage } from '../../errors/errors.js'

export interface Tally {
  stageMs: Record<Stage, number>
  bytesRead: number
  /** What the samples that were read take once decoded. */
  bytesDecoded: number
  /** Samples that came from the dataset, and from the cache. */
  reads: number
  cacheHits: number
}

/** The sum of all workers' tallies, in shared memory: `COUNTS`, and then each stage's nanoseconds. */
export type Totals = BigInt64Array

const COUNTS = ['bytesRead', 'bytesDecoded', 'reads', 'cacheHits'] as const

export function createTotals(): Totals {
  return new BigInt64Array(new SharedArrayBuffer(8 * (COUNTS.length + STAGES.length)))
}

export function emptyTally(): Tally {
  return {
    stageMs: { read: 0, decode: 0, transform: 0, collate: 0 },
    bytesRead: 0,
    bytesDecoded: 0,
    reads: 0,
    cacheHits: 0,
  }
}

function add(totals: Totals, at: number, amount: number): void {
  if (amount !== 0) Atomics.add(totals, at, BigInt(Math.round(amount)))
}

export function addTally(totals: Totals, tally: Tally): void {
  for (let at = 0; at < COUNTS.length; at++) add(totals, at, tally[COUNTS[at]])
  for (let at = 0; at < STAGES.length; at++) add(totals, COUNTS.length + at, 1e6 * tally.stageMs[STAGES[at]])
}

export function readTally(totals: Totals): Tally {
  const tally = emptyTally()
  COUNTS.forEach((name, at) => (tally[name] = Number(Atomics.load(totals, at))))
  STAGES.forEach((stage, at) => (tally.stageMs[stage] = Number(Atomics.load(totals, COUNTS.length + at)) / 1e6))
  return tally
}
