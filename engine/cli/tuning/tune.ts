import path from 'node:path'
import { formatConfig, readConfigFile } from '../../config/file.js'
import { parseSettings } from '../../config/parse.js'
import { BatchscopeError } from '../../errors/errors.js'
import { figure, formatBytes } from '../../errors/wording.js'
import type { WorkOptions } from '../../runtime/task.js'
import { writeAtomically } from '../../runtime/write-file.js'
import { prepareOutput } from '../output-file.js'
import { describeCandidate } from '../../tune/search/explain.js'
import type { Trial, TuneResult } from '../../tune/search/types.js'
import { openTarget, type Target } from '../../tune/target.js'
import { autoTune, currentCandidate, sweepGrid } from '../../tune/tune.js'
import { note, print, printJson, table } from '../output.js'

export interface TuneFlags {
  stepMs: number
  memory?: number
  budget: number
  ranks: number
  maxWorkers?: number
  batchSizes?: number[]
  workers?: number[]
  prefetch?: number[]
  webgpu: boolean
  engine: 'batchscope' | 'pytorch'
  python?: string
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

function checkFlags({ engine, python, workers, prefetch, batchSizes, maxWorkers }: TuneFlags): void {
  const usage = (message: string): BatchscopeError => new BatchscopeError('USAGE', message)
  if (engine === 'pytorch' && (workers ?? prefetch ?? batchSizes)) {
    throw usage('--engine pytorch sweeps its own settings.\nLeave out --workers, --prefetch and --batch-sizes.')
  }
  if (engine !== 'pytorch' && python) throw usage('--python is only for measuring PyTorch.\nAdd --engine pytorch.')
  if ((workers ?? prefetch) && batchSizes)
    throw usage("A sweep uses the config's batch size.\nLeave out --batch-sizes.")
  const largest = (values: number[] = []): number => Math.max(1, ...values)
  parseSettings({
    workers: Math.max(largest(workers), maxWorkers ?? 1),
    prefetch: largest(prefetch),
    batchSize: largest(batchSizes),
  })
}

async function runSearch(target: Target, flags: TuneFlags, work: WorkOptions): Promise<TuneResult> {
  const { stepMs, ranks, maxWorkers, batchSizes, workers, prefetch, python } = flags
  const options = { ...work, stepMs, ranks, maxWorkers, memoryBudget: flags.memory, budgetSeconds: flags.budget }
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
  checkFlags(flags)
  const target = await openTarget(await readConfigFile(file), flags.split, work)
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
