import type { Settings } from '../config/schema.js'
import { BatchscopeError } from '../errors/errors.js'
import { cacheBudget } from '../loader/memory/budget.js'
import { impliedWorkers } from './implied-workers.js'
import { candidateSettings, EngineRunner } from './search/engine-runner.js'
import { explainDevices } from './search/explain.js'
import type { Ledger } from './search/ledger.js'
import { profile, search, sweep, timeWebGpu, tryWithinBudget } from './search/search.js'
import { SearchSession, type SearchOptions } from './search/session.js'
import type { Candidate, TuneResult } from './search/types.js'
import { configWith, settingsOf, type Target } from './target.js'
import { tuneNetwork } from './search/network.js'

export interface TuneOptions extends SearchOptions {
  /** Defaults to the config's alone, because batch size changes the training. */
  batchSizes?: readonly number[]
  /** Whether to time WebGPU as well. Defaults to true. */
  webGpu?: boolean
}

export interface SweepOptions extends SearchOptions {
  workers: readonly number[]
  prefetch: readonly number[]
}

/** The settings that the config has now. */
export function currentCandidate(target: Target): Candidate {
  const { batchSize, workers = impliedWorkers(target), prefetch, cache, collate } = settingsOf(target)
  return { batchSize, workers, prefetch, cache, device: collate.device }
}

/** `changesFor` gives what a choice changes in the config, which is only what the search varied. */
async function onEngine(
  target: Target,
  session: SearchSession,
  changesFor: (choice: Candidate) => Partial<Settings>,
  runTrials: (ledger: Ledger) => Promise<unknown>,
): Promise<TuneResult> {
  const { goal, windowMs } = session
  const runner = await session.prepare('Sizing samples', (signal) => EngineRunner.open(target, goal, windowMs, signal))
  try {
    goal.epochSamples = runner.epochSamples
    const ledger = session.ledger(runner, 'batchscope')
    for (const warning of runner.warnings) ledger.notes.add(warning)
    await runTrials(ledger)
    for (const note of runner.notes) ledger.notes.add(note)
    return session.conclude(ledger, 'batchscope', (choice) => configWith(target, changesFor(choice)))
  } finally {
    await runner.close()
  }
}

/** Finds the cheapest workers, prefetch, cache, collate device and requests that keep up with a training step. */
export async function autoTune(given: Target, options: TuneOptions = {}): Promise<TuneResult> {
  const session = new SearchSession(given, options)
  const network = await tuneNetwork(given, session)
  const target = network?.requests ? { ...given, config: configWith(given, { requests: network.requests }) } : given
  const { batchSize, cache } = settingsOf(target)
  const batchSizes = options.batchSizes?.length ? [...new Set(options.batchSizes)] : [batchSize]
  const changesFor = (choice: Candidate): Partial<Settings> => candidateSettings(target, choice)
  const result = await onEngine(target, session, changesFor, (ledger) =>
    search(ledger, batchSizes, options.webGpu ?? true),
  ).catch((error: unknown) => {
    // A slow link may leave no time for a trial, and is then the cause.
    if (!network?.isLimit || !(error instanceof BatchscopeError) || error.code !== 'USAGE') throw error
    throw new BatchscopeError('USAGE', `${error.message} ${network.reason}`)
  })
  if (cache !== 'none' && result.choice.cache === 'none')
    result.notes.unshift(`This turns off the config's ${cache} cache.`)
  return network ? { ...result, network, reason: `${network.reason} ${result.reason}`.trim() } : result
}

/** Measures a grid of workers by prefetch, with the config's other settings. */
export function sweepGrid(target: Target, options: SweepOptions): Promise<TuneResult> {
  const base = currentCandidate(target)
  const changesFor = ({ workers, prefetch }: Candidate): Partial<Settings> => ({ workers, prefetch })
  return onEngine(target, new SearchSession(target, options), changesFor, async (ledger) => {
    ledger.cacheBytes = cacheBudget(settingsOf(target))
    // A cached trial is sized from uncached costs, whose own trial is no part of the grid.
    const plain = base.cache === 'none' ? undefined : await profile(ledger, base.batchSize)
    if (plain) ledger.forget(plain)
    const cache = Math.min(ledger.cacheBytes, ledger.runner.fullCacheBytes(base.cache)) > 0 ? base.cache : 'none'
    await sweep(ledger, { ...base, cache }, options.workers, options.prefetch)
    if (ledger.memoryBound) ledger.notes.add('Settings that would pass the memory budget were not run.')
    while (await ledger.confirmOnce());
  })
}

/** Times both collate devices with the config's workers and prefetch. */
export async function compareDevices(target: Target, options: SearchOptions): Promise<TuneResult> {
  const { collate } = settingsOf(target)
  const changesFor = ({ device }: Candidate): Partial<Settings> => ({ collate: { ...collate, device } })
  const result = await onEngine(target, new SearchSession(target, options), changesFor, async (ledger) => {
    const current = currentCandidate(target)
    const workers = Math.max(1, current.workers)
    const onCpu = await tryWithinBudget(ledger, { ...current, workers, cache: 'none', device: 'cpu' })
    if (!onCpu) return
    await timeWebGpu(ledger, onCpu)
    while (await ledger.confirmOnce());
  })
  return { ...result, reason: explainDevices(result) }
}
