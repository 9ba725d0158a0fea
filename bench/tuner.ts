import { figure } from '../engine/errors/wording.js'
import type { BatchLoader } from '../engine/loader/types.js'
import { consumeEpoch } from '../engine/tune/measure/consume.js'
import { median } from '../engine/tune/measure/median.js'
import { Monitor } from '../engine/tune/measure/monitor.js'
import { Pacer } from '../engine/tune/measure/pacer.js'
import { Trace } from '../engine/tune/measure/trace.js'
import { candidateSettings, EngineRunner } from '../engine/tune/search/engine-runner.js'
import { fastest } from '../engine/tune/search/choice.js'
import { describeCandidate } from '../engine/tune/search/explain.js'
import { REPEATS } from '../engine/tune/search/ledger.js'
import { sweep } from '../engine/tune/search/search.js'
import { SearchSession } from '../engine/tune/search/session.js'
import type { Candidate, Trial } from '../engine/tune/search/types.js'
import { configWith, type Target } from '../engine/tune/target.js'
import { currentCandidate } from '../engine/tune/tune.js'
import type { BenchContext } from './row.js'
import { LoopInTurns, race, type Epoch } from './turns.js'

export interface Grid {
  workers: number[]
  prefetch: number[]
  caches: Candidate['cache'][]
}

interface Side {
  name: string
  settings: Candidate
  trace?: Trace
}

const GRID_WINDOW_MS = 250
const LEADERS = 5
const TURN_SECONDS = 0.06
const RACE_SECONDS = 27
const WARM_UP_SECONDS = 1.5
/** As often as Live does in its first seconds, which is twice as often as later. */
const ASSESS_EVERY_SECONDS = 0.5

/** Measures every setting once. The leaders are then judged on new trials, uncounted, so that luck does not pick the best. */
export async function gridBest(
  target: Target,
  { workers, prefetch, caches }: Grid,
): Promise<{ best: Trial; trials: number }> {
  const session = new SearchSession(target, { budgetSeconds: 3600 })
  const runner = await EngineRunner.open(target, session.goal, GRID_WINDOW_MS)
  try {
    const ledger = session.ledger(runner, 'batchscope')
    // Going down, no thread has to start and warm up.
    const mostFirst = workers.toSorted((a, b) => b - a)
    for (const cache of caches) await sweep(ledger, { ...currentCandidate(target), cache }, mostFirst, prefetch)
    const trials = ledger.trials().sort((a, b) => b.samplesPerSecond - a.samplesPerSecond)
    const leaders = trials.slice(0, LEADERS).map((trial): Trial => ({ ...trial, repeats: [] }))
    // Settings that share a loader go together, for the same reason.
    leaders.sort((a, b) => a.cache.localeCompare(b.cache) || b.workers - a.workers)
    for (let round = 0; round < REPEATS; round++) {
      for (const leader of leaders) leader.repeats.push((await runner.measure(leader, session.stop)).samplesPerSecond)
    }
    const best = fastest(leaders.map((leader) => ({ ...leader, samplesPerSecond: median(leader.repeats) })))
    return { best, trials: trials.length }
  } finally {
    await runner.close()
  }
}

function bareEpoch(loader: BatchLoader): Epoch {
  return async (took) => {
    for await (const batch of loader.lend()) {
      batch.release()
      const pause = took(batch.size)
      if (pause) await pause
    }
  }
}

/** The loop of Live and of `run --trace`. Its pauses pass for steps. */
function measuredEpoch(loader: BatchLoader, trace: Trace, assessEvery: number): Epoch {
  const monitor = new Monitor(loader)
  const flatOut = new Pacer(0)
  let taken = 0
  let pause: Promise<void> | undefined
  return (took) =>
    consumeEpoch(loader, {
      pacer: { step: () => pause ?? flatOut.step() },
      trace,
      onBatch(batch) {
        monitor.arrived(batch)
        if (++taken % assessEvery === 0) monitor.assess(0, Infinity)
        pause = took(batch.size)
      },
      onStepped: () => monitor.asked(),
    })
}

/**
 * The tuner's choice against the grid's best, and that choice with and without the measuring that Tune adds.
 * It times real epochs, a cache having been filled by a whole one. None of the tuner's own estimates are used.
 */
export async function compareOnRealEpochs(
  context: BenchContext,
  title: string,
  target: Target,
  { choice, best }: { choice: Trial; best: Trial },
): Promise<void> {
  const batchesIn = (seconds: number): number => Math.ceil((seconds * choice.samplesPerSecond) / choice.batchSize)
  const batches = Math.max(batchesIn(TURN_SECONDS), choice.prefetch, best.prefetch)
  const start = async ({ settings, trace }: Side, loaders: BatchLoader[]): Promise<LoopInTurns> => {
    const config = configWith(target, candidateSettings(target, settings))
    const loader = await target.open(config, { onSpans: trace?.addSpans })
    loaders.push(loader)
    if (settings.cache !== 'none') await bareEpoch(loader)(() => undefined)
    const epoch = trace ? measuredEpoch(loader, trace, batchesIn(ASSESS_EVERY_SECONDS)) : bareEpoch(loader)
    const loop = new LoopInTurns(loader, epoch)
    do await loop.turn(batches)
    while (loader.metrics().startingWorkers > 0)
    return loop
  }
  const compare = async (what: string, least: number, sides: Side[]): Promise<void> => {
    const loaders: BatchLoader[] = []
    try {
      // Of two equal loaders with a cache, one that is filled before the other stays about 5% slower.
      const loops = await Promise.all(sides.map((side) => start(side, loaders)))
      for (const loop of context.quick ? [] : loops) await loop.turn(batchesIn(WARM_UP_SECONDS))
      const seconds = context.quick ? 1 : RACE_SECONDS
      const { ratio, error, samplesPerSecond, pairs } = await race(loops, batches, least, seconds)
      const rates = sides.map(({ name }, side) => `${name}: ${figure(samplesPerSecond[side])} samples/s`)
      const doubt = Math.abs(ratio - least) < 2 * error ? ', but within the noise' : ''
      context.report(
        `${title}: ${what}`,
        `${rates.join('; ')}; ratio ${ratio.toFixed(3)} ± ${(2 * error).toFixed(3)} in ${pairs} pairs of turns, ` +
          `target ${least}× ${ratio >= least ? 'met' : 'MISSED'}${doubt}`,
      )
    } finally {
      await Promise.all(loaders.map((loader) => loader.close()))
    }
  }
  const [ours, theirs] = [choice, best].map((trial) => describeCandidate(trial, trial, 'batchscope'))
  if (ours === theirs) context.report(`${title}: the choice`, `the grid's best itself (${ours}), target 0.95× met`)
  else {
    await compare('the choice', 0.95, [
      { name: `the tuner's (${ours})`, settings: choice },
      { name: `the grid's best (${theirs})`, settings: best },
    ])
  }
  await compare('what measuring costs', 0.97, [
    { name: 'with metrics and a trace', settings: choice, trace: new Trace() },
    { name: 'a bare loop', settings: choice },
  ])
}
