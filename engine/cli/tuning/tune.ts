import path from 'node:path'
import { formatConfig } from '../../config/file.js'
import { parseSettings } from '../../config/parse.js'
import { BatchscopeError } from '../../errors/errors.js'
import { figure, formatBytes, formatMs } from '../../errors/wording.js'
import type { WorkOptions } from '../../runtime/task.js'
import { writeAtomically } from '../../runtime/write-file.js'
import { defaultDataFolder } from '../../service/stores/data-folder.js'
import type { OwnTarget } from '../../tune/own/start.js'
import type { WatchedStep } from '../../tune/own/watched.js'
import type { SearchOptions } from '../../tune/search/session.js'
import { configured, writtenConfig } from '../config-for.js'
import { ownTargetAt, type CodeFlags } from '../named-code.js'
import { prepareOutput } from '../output-file.js'
import { describeCandidate } from '../../tune/search/explain.js'
import type { Trial, TuneResult } from '../../tune/search/types.js'
import { targetOn, type Target } from '../../tune/target.js'
import { autoTune, currentCandidate, sweepGrid } from '../../tune/tune.js'
import { note, print, printJson, table } from '../output.js'

export interface TuneFlags extends CodeFlags {
  stepMs?: number
  watched?: string
  memory?: number
  budget: number
  ranks: number
  maxWorkers?: number
  batchSizes?: number[]
  workers?: number[]
  prefetch?: number[]
  webgpu: boolean
  engine: 'batchscope' | 'pytorch'
  split?: string
  out?: string
  json?: boolean
}

function outcome(trial: Trial): string {
  if (trial.deviceTimes?.adapter.software) return 'software adapter'
  return trial.keepsUp ? 'keeps up' : trial.tiedWithBest ? 'fastest, or tied' : ''
}

function describe({ trials, engineTrials = [], choice, engine, reason, notes }: TuneResult, batchSize: number): string {
  const row = (trial: Trial, on: TuneResult['engine']): string[] => [
    trial === choice ? '*' : '',
    `${on === engine ? '' : 'Batchscope: '}${describeCandidate(trial, { batchSize }, on)}`,
    figure(trial.samplesPerSecond),
    trial.repeats.length > 1 ? `${figure(Math.min(...trial.repeats))}–${figure(Math.max(...trial.repeats))}` : '',
    trial.cpuCores.toFixed(2),
    formatBytes(trial.memoryBytes),
    on === engine ? outcome(trial) : '',
  ]
  const rows = [...trials.map((trial) => row(trial, engine)), ...engineTrials.map((trial) => row(trial, 'batchscope'))]
  const head = ['', 'settings', 'samples/s', 'spread', 'cores', 'memory', '']
  return [table([head, ...rows]), '', reason, ...notes].join('\n')
}

const usage = (message: string): BatchscopeError => new BatchscopeError('USAGE', message)

function checkEngineFlags({ engine, python, workers, prefetch, batchSizes }: TuneFlags): void {
  if (engine === 'pytorch' && (workers ?? prefetch ?? batchSizes)) {
    throw usage('--engine pytorch sweeps its own settings.\nLeave out --workers, --prefetch and --batch-sizes.')
  }
  if (engine !== 'pytorch' && python) throw usage('--python is only for measuring PyTorch.\nAdd --engine pytorch.')
  if ((workers ?? prefetch) && batchSizes)
    throw usage("A sweep uses the config's batch size.\nLeave out --batch-sizes.")
}

function checkLimits({ workers, prefetch, batchSizes, maxWorkers }: TuneFlags): void {
  const largest = (values: number[] = []): number => Math.max(1, ...values)
  parseSettings({
    workers: Math.max(largest(workers), maxWorkers ?? 1),
    prefetch: largest(prefetch),
    batchSize: largest(batchSizes),
  })
}

/** The step of the report that was named or, for Python code with no step given, of its latest watched run. */
async function watchedStep({ stepMs, watched }: TuneFlags, own?: OwnTarget): Promise<WatchedStep | undefined> {
  if (stepMs !== undefined && watched !== undefined) throw usage('Both --step-ms and --watched give a step.\nKeep one.')
  if (watched === undefined && (stepMs !== undefined || !own)) return undefined
  const { firstStep, stepIn } = await import('../../tune/own/watched.js')
  const { WatchedRuns } = await import('../../service/watch/watched-runs.js')
  const step = await (watched === undefined
    ? firstStep(await new WatchedRuns(defaultDataFolder()).list(), own!)
    : stepIn(watched, own))
  if (step) note(`The step time is ${formatMs(step.stepMs)}, as watched for ${step.loader} at ${step.startedAt}.`)
  else if (watched !== undefined) throw usage(`${watched} has no training step.\nWatch at least a few batches.`)
  return step
}

function searchOptions({ stepMs, ranks, maxWorkers, memory, budget }: TuneFlags, work: WorkOptions): SearchOptions {
  return { ...work, stepMs, ranks, maxWorkers, memoryBudget: memory, budgetSeconds: budget }
}

async function tuneOwn(own: OwnTarget, flags: TuneFlags, work: WorkOptions): Promise<void> {
  const { batchSizes, workers, prefetch } = flags
  const out = flags.out === undefined ? undefined : await prepareOutput(flags.out, own.file, path.dirname(own.file))
  const step = await watchedStep(flags, own)
  const { tuneOwnLoader } = await import('../../tune/own/tune.js')
  const options = { ...searchOptions(flags, work), batchSizes, workers, prefetch, stepBatchSize: step?.batchSize }
  const result = await tuneOwnLoader(own, { ...options, stepMs: step?.stepMs ?? flags.stepMs })
  if (flags.json) printJson(result)
  else print(`${describe(result, result.trials[0].batchSize)}\n\nPaste into your DataLoader:\n${result.paste}`)
  if (out === undefined) return
  await writeAtomically(out, `${JSON.stringify(result.arguments, null, 2)}\n`)
  note(`Saved ${out}`)
}

async function runSearch(target: Target, flags: TuneFlags, work: WorkOptions): Promise<TuneResult> {
  const { batchSizes, workers, prefetch, python } = flags
  const { batchSize } = currentCandidate(target)
  const step = await watchedStep(flags)
  const stepMs = step ? (step.stepMs * batchSize) / (step.batchSize ?? batchSize) : flags.stepMs
  const options = { ...searchOptions(flags, work), stepMs }
  if (flags.engine === 'pytorch') {
    const { tunePyTorch } = await import('../../tune/pytorch/tune.js')
    return tunePyTorch(target, { ...options, python })
  }
  if (!workers && !prefetch) return autoTune(target, { ...options, batchSizes, webGpu: flags.webgpu })
  const current = currentCandidate(target)
  return sweepGrid(target, {
    ...options,
    workers: workers ?? [current.workers],
    prefetch: prefetch ?? [current.prefetch],
  })
}

export async function tuneAndReport(file: string, flags: TuneFlags, work: WorkOptions): Promise<void> {
  checkLimits(flags)
  const written = await writtenConfig(file)
  const own = await ownTargetAt(file, written, flags)
  if (own) return tuneOwn(own, flags, work)
  checkEngineFlags(flags)
  const { config, source } = await configured(file, written, work)
  const target = targetOn(config, source, flags.split)
  const out =
    flags.out === undefined ? undefined : await prepareOutput(flags.out, target.config.dataset.path, target.source.root)
  const result = await runSearch(target, flags, work)
  // Printed paths are absolute, so that the config works wherever it is saved.
  if (flags.json) printJson(result)
  else print(describe(result, currentCandidate(target).batchSize))
  if (out === undefined) return
  await writeAtomically(out, formatConfig(result.config, path.dirname(out)))
  note(`Saved ${out}`)
}
