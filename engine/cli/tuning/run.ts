import { writeFile } from 'node:fs/promises'
import { BatchscopeError, STAGES } from '../../errors/errors.js'
import { figure, formatBytes, formatCount, formatMs, percent } from '../../errors/wording.js'
import type { WorkOptions } from '../../runtime/task.js'
import { Trace } from '../../tune/measure/trace.js'
import type { OwnRunReport, OwnSummary } from '../../tune/own/run.js'
import { configured, writtenConfig } from '../config-for.js'
import { ownTargetAt, type CodeFlags } from '../named-code.js'
import { prepareOutput } from '../output-file.js'
import { runEpochs } from '../../tune/run.js'
import { targetOn } from '../../tune/target.js'
import { note, print, printJson, table, warn } from '../output.js'

export interface RunFlags extends CodeFlags {
  epochs: number
  stepMs: number
  split?: string
  trace?: string
  json?: boolean
}

function phaseRow(name: string, phase: OwnSummary | null): string[][] {
  if (!phase) return []
  const waits = [percent(phase.waitShare), `${figure(phase.waitMedianMs)} ms`, `${figure(phase.waitP95Ms)} ms`]
  const stages = STAGES.map((stage) => formatMs(phase.stageMs[stage]))
  return [[name, figure(phase.samplesPerSecond), ...waits, phase.cpuCores.toFixed(2), ...stages]]
}

function describe({ epochs, warmUpSeconds, firstEpoch, steady, peakMemoryBytes, verdict }: OwnRunReport): string {
  const epochRows = epochs.map(({ samples, batches, seconds, skipped }, epoch) => [
    ...[epoch, samples, batches].map(formatCount),
    seconds.toFixed(2),
    formatCount(skipped),
  ])
  const phaseRows = [...phaseRow('First epoch', firstEpoch), ...phaseRow('Steady state', steady)]
  const phaseHead = ['', 'samples/s', 'waiting', 'median', 'p95', 'cores', ...STAGES]
  return [
    table([['epoch', 'samples', 'batches', 'seconds', 'skipped'], ...epochRows]),
    ...(phaseRows.length > 0 ? [table([phaseHead, ...phaseRows])] : []),
    `Warm-up took ${figure(warmUpSeconds ?? 0)} s. Peak memory was ${formatBytes(peakMemoryBytes)}.`,
    [`Bottleneck: ${verdict.bottleneck}`, `${verdict.headline} ${verdict.evidence} ${verdict.nextStep}`].join('\n'),
    ...(verdict.notes.length > 0 ? [verdict.notes.join('\n')] : []),
  ].join('\n\n')
}

export async function runAndReport(file: string, flags: RunFlags, work: WorkOptions): Promise<void> {
  const show = (report: OwnRunReport): void => (flags.json ? printJson(report) : print(describe(report)))
  const written = await writtenConfig(file)
  const own = await ownTargetAt(file, written, flags)
  if (own) {
    if (flags.trace !== undefined) {
      throw new BatchscopeError(
        'USAGE',
        '--trace shows our own threads.\nFor a timeline of your workers, use "batchscope watch".',
      )
    }
    const { runOwnLoader } = await import('../../tune/own/run.js')
    return show(await runOwnLoader(own, { ...work, epochs: flags.epochs, stepMs: flags.stepMs }))
  }
  const { config, source } = await configured(file, written, work)
  const target = targetOn(config, source, flags.split)
  const traceFile =
    flags.trace === undefined
      ? undefined
      : await prepareOutput(flags.trace, target.config.dataset.path, target.source.root)
  const trace = traceFile === undefined ? undefined : new Trace()
  const loader = await target.open(target.config, { ...work, onSpans: trace?.addSpans })
  try {
    warn(loader.warnings)
    const report = await runEpochs(loader, {
      ...work,
      epochs: flags.epochs,
      stepMs: flags.stepMs,
      trace,
      onSkipped: ({ key, message }) => note(`Skipped ${key}: ${message.split('\n')[0]}`),
    })
    if (traceFile && trace) await writeFile(traceFile, await trace.encode())
    show(report)
  } finally {
    await loader.close()
  }
}
