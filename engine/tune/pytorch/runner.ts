import { buildExport } from '../../export/build.js'
import { saveExport } from '../../export/save.js'
import { PythonChild } from '../../hosted/child.js'
import { replayWaitShare } from '../search/replay.js'
import type { Candidate, Goal, Measurement, TrialRunner } from '../search/types.js'
import { configWith, settingsOf, type Target } from '../target.js'

export interface Description {
  torch: string
  sampleBytes: number
  processBytes: number
}

interface Timing {
  samples: number
  intervalsMs: number[]
  /** What starting the workers took. */
  startMs: number
  /** Where the trial saw an epoch begin: its length, and the wait for its first batch. */
  epoch: { batches: number; stallMs: number } | null
  cpuMs: number | null
  starvedMs: number
  workerBytes: number
}

/** Where the system does not tell: a Python process that has imported torch. */
const TORCH_BYTES = 300 * 2 ** 20

interface Conditions {
  goal: Goal
  windowMs: number
  /** Where it is known. */
  epochSamples?: number
}

/** Runs trials on a real DataLoader, the plain export's or the user's own, in one child that imports torch once. */
export class PyTorchRunner implements TrialRunner {
  /** A worker's memory beside its queued batches. */
  private workerBytes: number

  constructor(
    readonly description: Description,
    private readonly child: PythonChild,
    private readonly conditions: Conditions,
  ) {
    this.workerBytes = description.processBytes > 0 ? TORCH_BYTES / 4 : TORCH_BYTES
  }

  /** On the plain export. */
  static async open(
    target: Target,
    { python, ...conditions }: Conditions & { python: string },
    signal: AbortSignal,
  ): Promise<PyTorchRunner> {
    const child = new PythonChild(python, 'batchscope.hosting.exported')
    const folder = child.scratch
    try {
      // Plain PyTorch has no WebGPU collator.
      const onCpu = configWith(target, { collate: { ...settingsOf(target).collate, device: 'cpu' } })
      await saveExport(
        await buildExport(onCpu, target.source, { target: 'pytorch', folder, split: target.split }),
        folder,
      )
      return new PyTorchRunner(
        await child.ask<Description>({ call: 'describe', folder }, { signal }),
        child,
        conditions,
      )
    } catch (error) {
      await child.close()
      throw error
    }
  }

  memoryBytes({ batchSize, workers, prefetch }: Candidate): number {
    const { sampleBytes, processBytes } = this.description
    const batchBytes = batchSize * sampleBytes
    // Whoever builds a batch holds its samples as well as their stack.
    return (processBytes || TORCH_BYTES) + 2 * batchBytes + workers * (this.workerBytes + (prefetch + 1) * batchBytes)
  }

  fullCacheBytes(): number {
    return 0
  }

  async measure(candidate: Candidate, signal: AbortSignal): Promise<Measurement> {
    const { batchSize, workers, prefetch, persistent } = candidate
    const { goal, windowMs, epochSamples = Infinity } = this.conditions
    const request = { call: 'trial', folder: this.child.scratch, ...candidate, seconds: windowMs / 1000 }
    const timing = await this.child.ask<Timing>(request, { signal })
    const { samples, intervalsMs, starvedMs, epoch } = timing
    const epochBatches = epoch?.batches ?? Math.ceil(epochSamples / batchSize)
    // For each batch, its part of the wait for new workers at an epoch's start, which no queue can hide.
    const restartMs = workers > 0 && persistent === false ? (epoch?.stallMs ?? timing.startMs) / epochBatches : 0
    const unseenMs = epoch ? 0 : restartMs
    const elapsedMs = intervalsMs.reduce((total, interval) => total + interval + unseenMs, 0)
    const cpuMs = timing.cpuMs ?? elapsedMs * Math.min(goal.cores * goal.ranks, Math.max(1, workers))
    const stepMs = (goal.stepMs * batchSize) / goal.batchSize
    this.workerBytes = Math.max(this.workerBytes, timing.workerBytes - 2 * batchSize * this.description.sampleBytes)
    return {
      samplesPerSecond: (1000 * samples) / elapsedMs,
      waitShare: Math.max(
        replayWaitShare(intervalsMs, stepMs, workers * prefetch),
        restartMs / (restartMs + stepMs || 1),
      ),
      cpuMs: cpuMs / samples,
      demandMs: (cpuMs + starvedMs) / samples,
      stageMs: null,
    }
  }

  async close(): Promise<void> {
    await this.child.close()
  }
}
