import type { LentBatch, BatchLoader } from '../engine/loader/types.js'
import { consumeEpoch } from '../engine/tune/measure/consume.js'
import { Monitor } from '../engine/tune/measure/monitor.js'
import { Pacer } from '../engine/tune/measure/pacer.js'
import { Trace } from '../engine/tune/measure/trace.js'
import { candidateSettings, EngineRunner } from '../engine/tune/search/engine-runner.js'
import { fastest } from '../engine/tune/search/choice.js'
import { sweep } from '../engine/tune/search/search.js'
import { SearchSession } from '../engine/tune/search/session.js'
import type { Candidate, Trial } from '../engine/tune/search/types.js'
import { configWith, type Target } from '../engine/tune/target.js'
import { currentCandidate } from '../engine/tune/tune.js'
import type { BenchContext, Contender } from './row.js'

export interface Grid {
  workers: number[]
  prefetch: number[]
  caches: Candidate['cache'][]
}

const GRID_WINDOW_MS = 250
const ROUND_SECONDS = 0.7
const WARM_UP_ROUNDS = 3

/** Measures every setting once. The leaders are then measured again, uncounted, so that luck does not pick the best. */
export async function gridBest(
  target: Target,
  { workers, prefetch, caches }: Grid,
): Promise<{ best: Trial; trials: number }> {
  const session = new SearchSession(target, { budgetSeconds: 3600 })
  const runner = await EngineRunner.open(target, session.goal, GRID_WINDOW_MS)
  try {
    const ledger = session.ledger(runner, 'batchscope')
    for (const cache of caches) await sweep(ledger, { ...currentCandidate(target), cache }, workers, prefetch)
    for (let round = 0; round < 4; round++) await ledger.confirmOnce()
    return { best: fastest(ledger.trials()), trials: ledger.trials().length }
  } finally {
    await runner.close()
  }
}

type Take = (loader: BatchLoader, onBatch: (batch: LentBatch) => boolean) => Promise<void>

const plainLoop: Take = async (loader, onBatch) => {
  for await (const batch of loader.lend()) {
    batch.release()
    if (!onBatch(batch)) break
  }
}

/** Times real epochs, a cache having been filled by a whole one. None of the tuner's own estimates are used. */
async function contender(name: string, loader: BatchLoader, batches: number, take = plainLoop): Promise<Contender> {
  const { cache, prefetch } = loader.settings
  const measure: Contender['measure'] = async () => {
    let [taken, samples, startMs, endMs] = [-prefetch, 0, 0, 0]
    while (taken < batches) {
      await take(loader, ({ size }) => {
        if (++taken > 0) samples += size
        if (taken === 0) startMs = performance.now()
        if (taken === batches) endMs = performance.now()
        return taken < batches
      })
    }
    return { value: (1000 * samples) / (endMs - startMs), work: `${batches} batches` }
  }
  if (cache !== 'none') await plainLoop(loader, () => true)
  for (let round = 0; round < WARM_UP_ROUNDS || loader.metrics().startingWorkers > 0; round++) await measure()
  return { name, measure }
}

/** The tuner's choice against the grid's best, and that choice with and without the measuring that Tune adds. */
export async function compareOnRealEpochs(
  context: BenchContext,
  title: string,
  target: Target,
  { choice, best, name }: { choice: Trial; best: Trial; name: (trial: Trial) => string },
): Promise<void> {
  const loaders: BatchLoader[] = []
  const open = async (settings: Candidate, trace?: Trace): Promise<BatchLoader> => {
    loaders.push(
      await target.open(configWith(target, candidateSettings(target, settings)), { onSpans: trace?.addSpans }),
    )
    return loaders[loaders.length - 1]
  }
  const batches = Math.ceil((ROUND_SECONDS * choice.samplesPerSecond) / choice.batchSize)
  const rates = { unit: 'samples/s', better: 'higher' } as const
  try {
    const chosen = await contender(`the tuner's (${name(choice)})`, await open(choice), batches)
    const gridded = await contender(`the grid's best (${name(best)})`, await open(best), batches)
    await context.compare({
      ...rates,
      title: `${title}: the choice`,
      ours: chosen,
      peers: [{ ...gridded, target: 0.95 }],
    })
    await loaders.pop()?.close()

    const trace = new Trace()
    const traced = await open(choice, trace)
    const monitor = new Monitor(traced)
    const measured = await contender('with metrics and a trace', traced, batches, async (loader, onBatch) => {
      await consumeEpoch(loader, {
        pacer: new Pacer(0),
        trace,
        onBatch(batch) {
          monitor.arrived(batch)
          return onBatch(batch)
        },
      })
      monitor.assess(0, Infinity)
    })
    const peers = [{ ...chosen, name: 'a bare loop', target: 0.97 }]
    await context.compare({ ...rates, title: `${title}: what measuring costs`, ours: measured, peers })
  } finally {
    await Promise.all(loaders.map((loader) => loader.close()))
  }
}
