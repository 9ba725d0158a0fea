import type { Goal, Trial } from './types.js'

/** Short trials are noisy and training takes CPU too, so keeping up means having this much to spare. */
export const HEADROOM = 1.05
/** Rates this close count as equal. */
export const TIE = 0.03

/** In samples a second. Other batch sizes are taken to train at the same rate. */
export function neededRate({
  stepMs,
  batchSize,
  epochSamples = Infinity,
}: Pick<Goal, 'stepMs' | 'batchSize' | 'epochSamples'>): number {
  return stepMs > 0 ? (1000 * Math.min(batchSize, epochSamples)) / stepMs : Infinity
}

/** A software adapter is timed and shown, but it wins only where nothing else was asked for. */
export function eligible(trials: readonly Trial[]): Trial[] {
  const real = trials.filter((trial) => !trial.deviceTimes?.adapter.software)
  return real.length > 0 ? real : [...trials]
}

export function fastest(trials: readonly Trial[]): Trial {
  return eligible(trials).reduce((best, trial) => (trial.samplesPerSecond > best.samplesPerSecond ? trial : best))
}

/** Close medians are a tie. So are ones a little further apart whose spreads overlap, if more than slots is saved. */
export function ties(trial: Trial, best: Trial): boolean {
  const share = trial.samplesPerSecond / best.samplesPerSecond
  const onlyPrefetch = (['batchSize', 'workers', 'cache', 'device', 'persistent'] as const).every(
    (setting) => trial[setting] === best[setting],
  )
  return share >= 1 - TIE || (!onlyPrefetch && share >= 0.95 && Math.max(...trial.repeats) >= Math.min(...best.repeats))
}

/** Cheapest first. The GPU is the model's, and a cache costs memory yet does nothing for the first epoch. */
export function byCost(goal: Goal): (a: Trial, b: Trial) => number {
  const costs = (trial: Trial): number[] => [
    Number(trial.batchSize !== goal.batchSize),
    Number(trial.device !== 'cpu'),
    Number(trial.cache !== 'none'),
    trial.workers,
    Number(trial.persistent !== goal.persistent),
    trial.memoryBytes,
    trial.prefetch,
  ]
  return (a, b) => {
    const theirs = costs(b)
    return (
      costs(a)
        .map((cost, at) => cost - theirs[at])
        .find((difference) => difference !== 0) ?? 0
    )
  }
}

/** The cheapest that keeps up, or else the cheapest of those that tie for the fastest. */
export function choose(trials: readonly Trial[], goal: Goal): Trial {
  const ranked = eligible(trials).sort(byCost(goal))
  return ranked.find((trial) => trial.keepsUp) ?? ranked.find((trial) => trial.tiedWithBest) ?? fastest(trials)
}

/** The choice, and the trials that one more measurement could put in its place. */
export function finalists(trials: readonly Trial[], goal: Goal): Trial[] {
  const choice = choose(trials, goal)
  const bar = choice.keepsUp ? HEADROOM * neededRate(goal) : fastest(trials).samplesPerSecond
  const rivals = eligible(trials)
    .filter((trial) => trial !== choice && trial.samplesPerSecond >= 0.88 * bar)
    .filter((trial) => !choice.keepsUp || byCost(goal)(trial, choice) < 0)
    .sort((a, b) => b.samplesPerSecond - a.samplesPerSecond)
  // The choice's nearest neighbours would otherwise take both places.
  const fewerWorkers = rivals.slice(1).find((trial) => trial.workers < choice.workers)
  return [choice, ...rivals.slice(0, 1), ...(fewerWorkers ? [fewerWorkers] : rivals.slice(1, 2))]
}
