import { parseConfig } from '../../config/parse.js'
import { CONFIG_VERSION } from '../../config/schema.js'
import { BatchscopeError } from '../../errors/errors.js'
import { figure } from '../../errors/wording.js'
import type { LoaderFacts } from '../../hosted/types.js'
import { PyTorchRunner, type Description } from '../pytorch/runner.js'
import { sweepPyTorch } from '../pytorch/sweep.js'
import { choose } from '../search/choice.js'
import { describeCandidate, describeRate } from '../search/explain.js'
import type { Ledger } from '../search/ledger.js'
import { SearchSession, type SearchOptions } from '../search/session.js'
import type { Candidate, Trial, TuneResult } from '../search/types.js'
import { loaderNotes, startTiming, type OwnTarget } from './start.js'

export interface OwnTuneOptions extends SearchOptions {
  /** The batch size that `stepMs` was measured at, where it may not be the loader's. */
  stepBatchSize?: number
  batchSizes?: readonly number[]
  /** Either makes it a grid, in place of a search. */
  workers?: readonly number[]
  prefetch?: readonly number[]
}

interface OwnDescription extends Description {
  loader: LoaderFacts
  /** Whether it may rely on being in a worker. */
  needsWorker: boolean
  /** An iterable that gives each worker the same samples. */
  repeatsInWorkers: boolean
  /** Persistent workers would miss its `set_epoch`. */
  changesByEpoch: boolean
}

/** With no workers, DataLoader refuses the other two. */
function asCandidate({ workers, prefetch, persistent, ...rest }: Candidate): Candidate {
  return { ...rest, workers, prefetch: workers > 0 ? prefetch : 2, persistent: workers > 0 && persistent }
}

async function sweep(
  ledger: Ledger,
  written: Candidate,
  found: OwnDescription,
  options: OwnTuneOptions,
): Promise<void> {
  const { goal } = ledger
  const least = found.needsWorker ? 1 : 0
  const allowed = (workers: number): boolean => workers >= least && !(found.repeatsInWorkers && workers > 1)
  const trial = async (candidate: Candidate): Promise<Trial | undefined> =>
    allowed(candidate.workers) ? ledger.trial(asCandidate(candidate)) : undefined
  if (written.workers <= goal.maxWorkers) await trial(written)
  const persistent = found.changesByEpoch ? written.persistent : true
  for (const batchSize of new Set([goal.batchSize, ...(options.batchSizes ?? [])])) {
    const base = { ...written, batchSize, persistent }
    if (!options.workers && !options.prefetch) await sweepPyTorch(ledger, base, trial)
    else {
      for (const workers of options.workers ?? [written.workers])
        for (const prefetch of options.prefetch ?? [written.prefetch]) await trial({ ...base, workers, prefetch })
    }
  }
  const withWorkers = ledger.trials().filter(({ workers }) => workers > 0)
  if (withWorkers.length > 0 && !found.changesByEpoch) {
    const best = choose(withWorkers, goal)
    await trial({ ...best, persistent: !best.persistent })
  }
  while (ledger.trials().length > 0 && (await ledger.confirmOnce()));
}

function argumentsFor(choice: Trial, { batchSize }: LoaderFacts): Pick<TuneResult, 'arguments' | 'paste'> {
  const keywords = {
    ...(batchSize !== null && { batch_size: choice.batchSize }),
    num_workers: choice.workers,
    ...(choice.workers > 0 && { prefetch_factor: choice.prefetch, persistent_workers: choice.persistent === true }),
  }
  const spelt = (value: number | boolean): string => (value === true ? 'True' : value === false ? 'False' : `${value}`)
  const paste = Object.entries(keywords).map(([name, value]) => `${name}=${spelt(value)}`)
  return { arguments: keywords, paste: paste.join(', ') }
}

function notesFor(ledger: Ledger, choice: Trial, written: Candidate, found: OwnDescription): string[] {
  const before = ledger.find(written)
  const changed = describeCandidate(choice, written, 'pytorch') !== describeCandidate(written, written, 'pytorch')
  const gain = before && `, and the choice is ${figure(choice.samplesPerSecond / before.samplesPerSecond)}× as fast`
  const notes = [
    before &&
      changed &&
      `As it is written, with ${describeCandidate(written, written, 'pytorch')}, it gives ${describeRate(before)}${gain}.`,
    !changed && found.loader.isLoader && 'Your DataLoader has these settings already.',
    choice.workers === 0 && written.workers > 0 && 'Remove prefetch_factor and persistent_workers: they need workers.',
    choice.persistent &&
      !written.persistent &&
      'Persistent workers do not see changes made to the dataset between epochs.',
    choice.batchSize !== written.batchSize && 'Another batch size changes the training too.',
    found.repeatsInWorkers &&
      'Every worker of this iterable gives the same samples, so no more than one was tried. Share them out with get_worker_info().',
    found.changesByEpoch && "persistent_workers was left as it is: such workers would miss the dataset's set_epoch.",
  ]
  return [...notes.filter((note) => typeof note === 'string'), ...loaderNotes(found.loader)]
}

/** Finds the cheapest arguments with which the user's own DataLoader keeps up. */
export async function tuneOwnLoader(target: OwnTarget, options: OwnTuneOptions = {}): Promise<TuneResult> {
  const session = new SearchSession({ batchSize: 1 }, options)
  const {
    child,
    python,
    result: found,
  } = await session.prepare('Running your file', (signal) =>
    startTiming<OwnDescription>({ ...target, batchSize: options.stepBatchSize }, { call: 'describe' }, { signal }),
  )
  try {
    const { goal, windowMs } = session
    const { batchSize, workers, prefetch, persistent, batches } = found.loader
    if (batchSize === null && options.batchSizes?.length) {
      const message = 'This DataLoader has no batch_size to vary: its batch sampler or its dataset makes the batches.'
      throw new BatchscopeError('USAGE', `${message}\nLeave out the batch sizes.`)
    }
    // Where batches have no one size, each counts as one sample.
    Object.assign(goal, { batchSize: batchSize ?? 1, persistent })
    if (batchSize && options.stepBatchSize) goal.stepMs *= batchSize / options.stepBatchSize
    const epochSamples = batches === null ? undefined : batches * goal.batchSize
    const ledger = session.ledger(new PyTorchRunner(found, child, { goal, windowMs, epochSamples }), 'pytorch')
    const written: Candidate = {
      batchSize: goal.batchSize,
      workers,
      prefetch,
      persistent,
      cache: 'none',
      device: 'cpu',
    }
    await sweep(ledger, written, found, options)
    if (found.repeatsInWorkers && ledger.trials().length === 0 && !ledger.memoryBound && !ledger.outOfTime) {
      throw new BatchscopeError(
        'USAGE',
        'Every worker of this iterable gives the same samples.\nTry at most one worker.',
      )
    }
    const config = parseConfig({ version: CONFIG_VERSION, dataset: { path: `${target.file}:${target.name}` } })
    const result = session.conclude(ledger, 'pytorch', () => config)
    const notes = [
      ...notesFor(ledger, result.choice, written, found),
      ...(batchSize === null ? ['It has no batch_size, so each batch counts as one sample.'] : []),
      ...result.notes,
      `Measured on torch ${found.torch}, with ${python}.`,
    ]
    return { ...result, ...argumentsFor(result.choice, found.loader), notes }
  } finally {
    await child.close()
  }
}
