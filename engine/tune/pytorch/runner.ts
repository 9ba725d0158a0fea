import { buildExport } from '../../export/build.js'
import { saveExport } from '../../export/save.js'
import { PythonChild } from '../../hosted/child.js'
import { replayWaitShare } from '../search/replay.js'
import type { Candidate, Goal, Measurement, TrialRunner } from '../search/types.js'
import { configWith, settingsOf, type Target } from '../target.js'

interface Description {
  torch: string
  sampleBytes: number
  processBytes: number
}

interface Timing {
  samples: number
  intervalsMs: number[]
  cpuMs: number | null
  starvedMs: number
  workerBytes: number
}

/** Where the system does not tell: a Python process that has imported torch. */
const TORCH_BYTES = 300 * 2 ** 20

/** Runs trials on the plain PyTorch export, in one child process that imports torch once. */
export class PyTorchRunner implements TrialRunner {
  /** A worker's memory beside its queued batches. */
  private workerBytes: number

  private constructor(
    readonly description: Description,
    private readonly child: PythonChild,
    private readonly goal: Goal,
    private readonly windowMs: number,
  ) {
    this.workerBytes = description.processBytes > 0 ? TORCH_BYTES / 4 : TORCH_BYTES
  }

  static async open(
    target: Target,
    { python, goal, windowMs }: { python: string; goal: Goal; windowMs: number },
    signal: AbortSignal,
  ): Promise<PyTorchRunner> {
    const child = new PythonChild(python, 'batchscope.hosting.measure')
    const folder = child.scratch
    try {
      // Plain PyTorch has no WebGPU collator.
      const onCpu = configWith(target, { collate: { ...settingsOf(target).collate, device: 'cpu' } })
      await saveExport(
        await buildExport(onCpu, target.source, { target: 'pytorch', folder, split: target.split }),
        folder,
      )
      return new PyTorchRunner(await child.ask<Description>({ folder }, { signal }), child, goal, windowMs)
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

  async measure({ batchSize, workers, prefetch }: Candidate, signal: AbortSignal): Promise<Measurement> {
    const timing = await this.child.ask<Timing>(
      { folder: this.child.scratch, workers, prefetch, seconds: this.windowMs / 1000 },
      { signal },
    )
    const { samples, intervalsMs, starvedMs } = timing
    const elapsedMs = intervalsMs.reduce((total, interval) => total + interval, 0)
    const cpuMs = timing.cpuMs ?? elapsedMs * Math.min(this.goal.cores * this.goal.ranks, Math.max(1, workers))
    this.workerBytes = Math.max(this.workerBytes, timing.workerBytes - 2 * batchSize * this.description.sampleBytes)
    return {
      samplesPerSecond: (1000 * samples) / elapsedMs,
      waitShare: replayWaitShare(intervalsMs, this.goal.stepMs, workers * prefetch),
      cpuMs: cpuMs / samples,
      demandMs: (cpuMs + starvedMs) / samples,
      stageMs: null,
    }
  }

  async close(): Promise<void> {
    await this.child.close()
  }
}
