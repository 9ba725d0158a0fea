import { pipelineDigest } from '../../export/pytorch/tuning.js'
import { EngineRunner } from '../search/engine-runner.js'
import { tryWithinBudget } from '../search/search.js'
import { SearchSession, type SearchOptions } from '../search/session.js'
import type { Trial, TuneResult } from '../search/types.js'
import { configWith, settingsOf, type Target } from '../target.js'
import { currentCandidate } from '../tune.js'
import { findPython } from '../../hosted/find-python.js'
import { PyTorchRunner } from './runner.js'
import { sweepPyTorch } from './sweep.js'

export interface PyTorchOptions extends SearchOptions {
  python?: string
}

/** Our own loader at the same worker counts, with no cache, as PyTorch has none. */
async function measureEngine(target: Target, session: SearchSession, like: readonly Trial[]): Promise<Trial[]> {
  const runner = await EngineRunner.open(target, session.goal, session.windowMs, session.stop)
  try {
    const ledger = session.ledger(runner, 'batchscope')
    for (const workers of new Set(like.map((trial) => Math.max(1, trial.workers)))) {
      await tryWithinBudget(ledger, { ...currentCandidate(target), workers, cache: 'none', device: 'cpu' })
    }
    return ledger.trials()
  } finally {
    await runner.close()
  }
}

/** Measures the plain PyTorch export itself: what suits our threads says nothing about its processes. */
export async function tunePyTorch(target: Target, options: PyTorchOptions = {}): Promise<TuneResult> {
  const python = await findPython(options.python, options.signal)
  const session = new SearchSession(target, options)
  const { goal, windowMs } = session
  const runner = await session.prepare('Starting PyTorch', (signal) =>
    PyTorchRunner.open(target, { python, goal, windowMs }, signal),
  )
  const ledger = session.ledger(runner, 'pytorch')
  try {
    await sweepPyTorch(ledger)
    while (ledger.trials().length > 0 && (await ledger.confirmOnce()));
  } finally {
    await runner.close()
  }
  ledger.notes.add(`Measured on torch ${runner.description.torch}, with ${python}.`)
  const measured = { stepMs: goal.stepMs, pipeline: pipelineDigest(settingsOf(target)) }
  const result = session.conclude(ledger, 'pytorch', ({ workers, prefetch }) =>
    configWith(target, { pytorch: { numWorkers: workers, prefetchFactor: prefetch, measured } }),
  )
  const engineTrials = await measureEngine(target, session, result.trials).catch((error: unknown) => {
    if (session.stop.aborted && !options.signal?.aborted) return []
    throw error
  })
  if (engineTrials.length === 0) result.notes.push("The budgets left no room to measure Batchscope's loader beside it.")
  return { ...result, engineTrials }
}
