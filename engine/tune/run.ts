import { BatchscopeError } from '../errors/errors.js'
import type { BatchLoader, SkippedSample } from '../loader/types.js'
import { ranksOnMachine } from '../runtime/machine/local-ranks.js'
import type { WorkOptions } from '../runtime/task.js'
import { consumeEpoch } from './measure/consume.js'
import { Monitor } from './measure/monitor.js'
import { Pacer } from './measure/pacer.js'
import { takeSnapshot, type Snapshot } from './measure/stretch.js'
import type { Trace } from './measure/trace.js'
import type { Bottleneck, Phases, Verdict } from './measure/types.js'
import { defaultMemoryBudget } from './memory.js'

export interface EpochReport {
  samples: number
  batches: number
  seconds: number
  skipped: number
}

export interface RunReport extends Phases {
  epochs: EpochReport[]
  bottleneck: Bottleneck
  peakMemoryBytes: number
  verdict: Verdict
}

export interface RunEpochsOptions extends WorkOptions {
  epochs: number
  /** 0 is flat out. */
  stepMs: number
  memoryBudget?: number
  trace?: Trace
  onSkipped?: (sample: SkippedSample) => void
}

export function checkHasBatches(loader: BatchLoader): void {
  if (loader.length > 0) return
  throw new BatchscopeError(
    'DATASET_EMPTY',
    `There is nothing to measure: ${loader.keptSamples} samples make no batch of ${loader.settings.batchSize}.\n` +
      'Lower batchSize, or turn dropLast off.',
  )
}

export function allSkippedError(): BatchscopeError {
  return new BatchscopeError('DATASET_EMPTY', 'Every sample was skipped.\nA health check of the dataset shows why.')
}

/** Loads every batch of each epoch at a training loop's pace, and says what held it back. */
export async function runEpochs(loader: BatchLoader, options: RunEpochsOptions): Promise<RunReport> {
  const { stepMs, trace, signal, onProgress, onSkipped } = options
  checkHasBatches(loader)
  const monitor = new Monitor(loader)
  const pacer = new Pacer(stepMs)
  const epochs: EpochReport[] = []
  let end: Snapshot | undefined
  while (epochs.length < options.epochs) {
    const report = { samples: 0, batches: 0, seconds: 0, skipped: 0 }
    const label = `Epoch ${epochs.length + 1} of ${options.epochs}`
    const total = loader.length
    const start = performance.now()
    end = undefined
    await consumeEpoch(loader, {
      pacer,
      trace,
      signal,
      onBatch(batch) {
        monitor.arrived(batch)
        report.samples += batch.size
        report.batches++
        report.skipped += batch.skipped.length
        for (const sample of batch.skipped) onSkipped?.(sample)
        onProgress?.({ label, done: batch.number + 1, total })
        if (batch.number === total - 1) end = takeSnapshot(loader)
      },
    })
    epochs.push({ ...report, seconds: (performance.now() - start) / 1000 })
  }
  const assessed = monitor.assess(stepMs, options.memoryBudget ?? defaultMemoryBudget() / ranksOnMachine(), end)
  if (!assessed) throw allSkippedError()
  const { phases, verdict } = assessed
  const peakMemoryBytes = process.resourceUsage().maxRSS * 1024
  return { epochs, bottleneck: verdict.bottleneck, peakMemoryBytes, ...phases, verdict }
}
