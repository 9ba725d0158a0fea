import { deviceMs } from '../measure/stretch.js'
import { NOTHING_FOR_DEVICE } from '../measure/wording.js'
import { choose, HEADROOM, neededRate, TIE } from './choice.js'
import { REPEATS, type Ledger } from './ledger.js'
import { coresBusy, predict, workMs } from './predict.js'
import type { Candidate, Goal, Trial } from './types.js'

const MOST_PREFETCH = 32
/** Below this much work in a batch, handing it between threads costs about as much as building it. */
const CHEAP_BATCH_MS = 1

/** Enough batches ahead to give every worker a sample, and one more to hide the handover. */
function prefetchFor(workers: number, batchSize: number): number {
  return Math.ceil(workers / batchSize) + 1
}

/** Tries a candidate, giving up prefetch and then workers until it fits the memory budget. */
export function tryWithinBudget(ledger: Ledger, wanted: Candidate): Promise<Trial | undefined> {
  const candidate = { ...wanted }
  while (ledger.spareBytes(candidate) < 0 && (candidate.prefetch > 1 || candidate.workers > 1)) {
    ledger.memoryBound = true
    const slotIsLarger =
      ledger.spareBytes({ ...candidate, prefetch: candidate.prefetch - 1 }) >
      ledger.spareBytes({ ...candidate, workers: Math.max(0, candidate.workers - 1) })
    if (candidate.prefetch > 1 && (slotIsLarger || candidate.workers <= 1)) candidate.prefetch--
    else candidate.workers--
  }
  return ledger.trial(candidate)
}

/** The share of the time that a trial's workers had work. */
function busyShare(trial: Trial): number {
  return (workMs(trial) * trial.samplesPerSecond) / 1000 / trial.workers
}

function withWorkers(from: Candidate, workers: number): Candidate {
  return { ...from, workers, prefetch: Math.max(from.prefetch, prefetchFor(workers, from.batchSize)) }
}

function stepsUp(ledger: Ledger, from: Trial): Candidate[] {
  const { cores, maxWorkers } = ledger.goal
  if (from.workers === 0) return []
  const steps: Candidate[] = []
  if (from.workers < maxWorkers && !coresBusy(ledger, from)) {
    steps.push(withWorkers(from, Math.max(from.workers + 1, predict(ledger, from).workers)))
  } else if (from.workers < maxWorkers && from.workers <= cores) {
    steps.push(withWorkers(from, from.workers + 1))
  } else if (from.workers < maxWorkers && ledger.costs(from).demandMs < workMs(from) / 4) {
    // With workers that mostly wait, more of them can still help when the cores look busy, so it is worth a trial.
    steps.push(withWorkers(from, Math.min(maxWorkers, Math.ceil(1.25 * from.workers))))
  }
  // When the mean keeps up and training still waits, the batches are uneven, and a deeper queue is the cheaper cure.
  const uneven = from.samplesPerSecond >= HEADROOM * neededRate(ledger.goal)
  const deeper = from.prefetch < MOST_PREFETCH ? [{ ...from, prefetch: 2 * from.prefetch }] : []
  if (uneven) return [...deeper, ...steps]
  const mayGain = busyShare(from) < 1 - TIE && from.cpuCores < (1 - TIE) * cores
  return from.prefetch < 4 || mayGain ? [...steps, ...deeper] : steps
}

function stepsDown(ledger: Ledger, from: Trial): Candidate[] {
  const { workers, prefetch, samplesPerSecond } = from
  const steps: Candidate[] = []
  const enough = Math.ceil((0.95 * workers * neededRate(ledger.goal)) / samplesPerSecond)
  const idle = busyShare(from) < 0.7
  const crowded = workers > ledger.goal.cores && coresBusy(ledger, from)
  if (from.keepsUp && enough < workers)
    steps.push({ ...from, workers: Math.max(enough, workers - (workers >> 2 || 1)) })
  else if (workers > 1 && (idle || crowded)) steps.push({ ...from, workers: workers - (workers >> 2 || 1) })
  const leastPrefetch = samplesPerSecond >= 1.5 * neededRate(ledger.goal) ? 1 : 2
  if (workers > 0 && prefetch >= 2 * leastPrefetch) steps.push({ ...from, prefetch: prefetch >> 1 })
  return steps
}

/** Moves to the first neighbour that `accept` likes, until there is none. */
async function walk(
  ledger: Ledger,
  from: Trial,
  neighbours: (from: Trial) => Candidate[],
  accept: (next: Trial, from: Trial) => boolean,
): Promise<void> {
  for (const candidate of neighbours(from)) {
    const next = await tryWithinBudget(ledger, candidate)
    const moved = next && (next.workers !== from.workers || next.prefetch !== from.prefetch)
    // The new trial may have shown that the machine was slow or fast during the last.
    if (moved && accept(next, ledger.find(from)!)) return walk(ledger, next, neighbours, accept)
  }
}

function climb(ledger: Ledger, from: Trial): Promise<void> {
  const enough = HEADROOM * neededRate(ledger.goal)
  return walk(
    ledger,
    from,
    (trial) => (trial.keepsUp ? [] : stepsUp(ledger, trial)),
    (next, last) =>
      next.keepsUp === true ||
      (last.samplesPerSecond < enough
        ? next.samplesPerSecond > (1 + TIE) * last.samplesPerSecond
        : next.waitShare < last.waitShare - 0.005),
  )
}

/** Cheapest first. For one rank, a shared cache is a decoded one that is slower and also takes disk. */
function cachesFor({ ranks, keepsShared }: Goal): Candidate['cache'][] {
  if (keepsShared) return ['none', 'encoded', 'shared']
  return ranks > 1 ? ['none', 'encoded', 'shared', 'decoded'] : ['none', 'encoded', 'decoded']
}

/** Tries each cache that is predicted to be worth it, at its predicted workers. */
async function survey(ledger: Ledger, profile: Trial): Promise<void> {
  const { goal, runner } = ledger
  const paced = goal.stepMs > 0
  const keepsUp = (): boolean => ledger.trials().some((trial) => trial.keepsUp && trial.batchSize === profile.batchSize)
  const uncached = predict(ledger, profile).ceiling
  const caches = cachesFor(goal)
    .filter((cache) => cache === 'none' || runner.fullCacheBytes(cache) > 0)
    .map((cache) => ({ cache, ...predict(ledger, profile, cache) }))
    .filter(({ cache, ceiling }) => cache === 'none' || ceiling > 1.05 * uncached)
  const highest = Math.max(...caches.map(({ ceiling }) => ceiling))
  for (const { cache, workers, ceiling } of caches) {
    if (keepsUp()) return
    const mayKeepUp = ceiling >= 0.8 * neededRate(goal)
    if (cache !== 'none' && !mayKeepUp && ceiling < 0.75 * highest) continue
    const start = withWorkers({ ...profile, cache, prefetch: paced && mayKeepUp ? 2 : 4 }, workers)
    const trial = await tryWithinBudget(ledger, start)
    if (trial && mayKeepUp) await climb(ledger, trial)
  }
  // With no workers, loading cannot overlap a training step, so that is only ever the best flat out.
  if (!paced && workMs(profile) * profile.batchSize < CHEAP_BATCH_MS) await ledger.trial({ ...profile, workers: 0 })
}

async function refine(ledger: Ledger): Promise<void> {
  const choice = (): Trial => choose(ledger.trials(), ledger.goal)
  if (!choice().keepsUp) await climb(ledger, choice())
  await walk(
    ledger,
    choice(),
    (trial) => stepsDown(ledger, trial),
    (next, last) => (last.keepsUp ? next.keepsUp === true : next.tiedWithBest),
  )
}

/** The one-worker trial that gives the stage costs. */
export function profile(ledger: Ledger, batchSize: number): Promise<Trial | undefined> {
  return tryWithinBudget(ledger, { batchSize, workers: 1, prefetch: 2, cache: 'none', device: 'cpu' })
}

/** Times WebGPU on the same settings as a CPU trial. */
export async function timeWebGpu(ledger: Ledger, like: Trial): Promise<Trial | undefined> {
  const candidate: Candidate = { ...like, workers: Math.max(1, like.workers), device: 'webgpu' }
  if (ledger.spareBytes(candidate) < 0) {
    ledger.notes.add('WebGPU was not timed: it would not fit the memory budget.')
    return undefined
  }
  const trial = await ledger.trial(candidate)
  if (!trial?.deviceTimes || deviceMs(trial.deviceTimes) > 0) return trial
  ledger.forget(trial)
  ledger.notes.add(NOTHING_FOR_DEVICE)
  return undefined
}

/** Predicts from measured stage costs, tries what looks best, and confirms the finalists with repeats. */
export async function search(ledger: Ledger, batchSizes: readonly number[], withWebGpu: boolean): Promise<void> {
  ledger.removesDrift = true
  const profiles: Trial[] = []
  for (const batchSize of batchSizes) {
    const trial = await profile(ledger, batchSize)
    if (trial) profiles.push(trial)
    else if (!ledger.outOfTime) ledger.notes.add(`Batches of ${batchSize} do not fit the memory budget.`)
  }
  if (profiles.length === 0) return
  const settle = async (): Promise<void> => {
    // Repeats can unseat a choice. Trials are remembered, so going round again measures only what is new.
    // Among near equals there is always another rival, so later rounds confirm only the choice.
    let round = 1
    do {
      for (const first of profiles) await survey(ledger, first)
      await refine(ledger)
    } while (await ledger.confirmOnce({ rivals: round++ < REPEATS }))
  }
  await settle()
  if (!withWebGpu) return
  const onGpu = await timeWebGpu(ledger, choose(ledger.trials(), ledger.goal))
  if (onGpu && !onGpu.deviceTimes?.adapter.software) await settle()
}

/** Measures every pair of workers and prefetch once. */
export async function sweep(
  ledger: Ledger,
  base: Candidate,
  workerCounts: readonly number[],
  prefetches: readonly number[],
): Promise<void> {
  for (const workers of workerCounts) {
    for (const prefetch of prefetches) await ledger.trial({ ...base, workers, prefetch })
  }
}
