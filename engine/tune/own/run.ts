import { BatchscopeError, type Stage } from '../../errors/errors.js'
import { figure, formatMs, percent, plural } from '../../errors/wording.js'
import type { LoaderFacts } from '../../hosted/types.js'
import { usableCores } from '../../runtime/machine/cores.js'
import type { WorkOptions } from '../../runtime/task.js'
import { Histogram } from '../measure/histogram.js'
import { slowestStage, totalMs } from '../measure/stretch.js'
import type { Summary, Verdict } from '../measure/types.js'
import type { RunReport } from '../run.js'
import { loaderNotes, startTiming, type OwnTarget } from './start.js'

interface TimedEpoch {
  sizes: number[]
  waitsMs: number[]
  ms: number
  cpuMs: number | null
  starvedMs: number
}

interface TimedRun {
  loader: LoaderFacts
  epochs: TimedEpoch[]
  memoryBytes: number
  stageMs: Record<Exclude<Stage, 'decode'>, number>
}

/** Less what only our own loader can tell. */
export type OwnSummary = Omit<Summary, 'queueDepth' | 'cacheHitShare' | 'bytesPerSample' | 'osCacheShare'>
export type OwnRunReport = Omit<RunReport, 'firstEpoch' | 'steady'> & Record<'firstEpoch' | 'steady', OwnSummary | null>

const WAITING = 0.05
const WORK: Record<Stage, string> = {
  read: 'Reading and decoding',
  decode: 'Decoding',
  transform: 'The transforms',
  collate: 'collate_fn',
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0)

/** `skip` batches at the start are the warm-up. Null if that leaves none. */
function summarise(epochs: TimedEpoch[], skip: number, { memoryBytes, stageMs }: TimedRun): OwnSummary | null {
  const allWaits = epochs.flatMap((epoch) => epoch.waitsMs)
  const waits = allWaits.slice(skip)
  if (waits.length === 0) return null
  const histogram = new Histogram()
  for (const wait of waits) histogram.add(wait)
  const wholeMs = sum(epochs.map((epoch) => epoch.ms))
  // The warm-up's own step goes with it.
  const ms = sum(waits) + ((wholeMs - sum(allWaits)) * waits.length) / allWaits.length
  const samples = sum(epochs.flatMap((epoch) => epoch.sizes).slice(skip))
  return {
    seconds: ms / 1000,
    samples,
    batches: waits.length,
    samplesPerSecond: (1000 * samples) / ms,
    waitShare: sum(waits) / ms,
    waitMedianMs: histogram.percentile(0.5),
    waitP95Ms: histogram.percentile(0.95),
    cpuCores: sum(epochs.map((epoch) => epoch.cpuMs ?? 0)) / wholeMs,
    starvedCores: sum(epochs.map((epoch) => epoch.starvedMs)) / wholeMs,
    memoryBytes,
    stageMs: { read: stageMs.read, decode: 0, transform: stageMs.transform, collate: stageMs.collate },
  }
}

function nextStep({ loader, epochs }: TimedRun): string {
  const later = epochs.slice(1)
  const restarts = sum(later.map(({ waitsMs }) => waitsMs[0])) > sum(later.flatMap(({ waitsMs }) => waitsMs)) / 2
  if (loader.workers > 0 && !loader.persistent && restarts) {
    return 'Most of the wait is at the start of each epoch: try persistent_workers=True.'
  }
  if (loader.workers >= usableCores())
    return 'There is a worker for each core. "batchscope watch" shows which lines to cheapen.'
  return `Raise num_workers from ${loader.workers}: "batchscope tune" finds how far.`
}

function judge({ samplesPerSecond, waitShare, stageMs }: OwnSummary, run: TimedRun, stepMs: number): Verdict {
  const stage = slowestStage(stageMs)
  const rate = `${figure(samplesPerSecond)} samples a second with ${plural(run.loader.workers, 'worker')}`
  const share = percent(stageMs[stage] / (totalMs(stageMs) || 1))
  const evidence = `${WORK[stage]}: ${share} of a sample's ${formatMs(totalMs(stageMs))}.`
  const notes = [
    ...loaderNotes(run.loader),
    'Stage times are from a few batches built afterwards. "read" is all of __getitem__ but its transforms.',
  ]
  if (stepMs > 0 && waitShare < WAITING) {
    const headline = `Your DataLoader keeps up, at ${rate}.`
    return { bottleneck: 'consumer', headline, evidence, nextStep: 'Nothing needs to change.', notes }
  }
  const headline =
    stepMs > 0
      ? `Training waits ${percent(waitShare)} of the time for your DataLoader, at ${rate}.`
      : `Flat out, your DataLoader gives ${rate}.`
  return { bottleneck: stage, headline, evidence, nextStep: nextStep(run), notes }
}

/** Iterates the user's own DataLoader, as it is written, at a training loop's pace. */
export async function runOwnLoader(
  target: OwnTarget,
  { epochs, stepMs, ...work }: WorkOptions & { epochs: number; stepMs: number },
): Promise<OwnRunReport> {
  const { child, result: run } = await startTiming<TimedRun>(target, { call: 'run', epochs, stepMs }, work)
  await child.close()
  const [first, ...later] = run.epochs
  const whole = summarise(run.epochs, 0, run)
  if (!whole) {
    throw new BatchscopeError('DATASET_EMPTY', 'The loader gives no batches.\nLower batch_size, or turn drop_last off.')
  }
  const [firstEpoch, steady] = [summarise([first], 1, run), summarise(later, 0, run)]
  const verdict = judge(steady ?? firstEpoch ?? whole, run, stepMs)
  return {
    epochs: run.epochs.map(({ sizes, ms }) => ({
      samples: sum(sizes),
      batches: sizes.length,
      seconds: ms / 1000,
      skipped: 0,
    })),
    bottleneck: verdict.bottleneck,
    peakMemoryBytes: run.memoryBytes,
    warmUpSeconds: first.waitsMs[0] / 1000,
    firstEpoch,
    steady,
    verdict,
  }
}
