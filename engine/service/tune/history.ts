import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { LivePoint } from '../../tune/live/types.js'
import type { Assessment } from '../../tune/measure/types.js'
import { describeRate } from '../../tune/search/explain.js'
import type { Trial, TuneResult } from '../../tune/search/types.js'

const recordSchema = z.object({
  id: z.string(),
  at: z.iso.datetime(),
  /** A `watch` is never stored here: it is made from that run's report. */
  kind: z.enum(['live', 'auto', 'sweep', 'devices', 'pytorch', 'watch']),
  /** On the record of our own loader, measured beside PyTorch's. */
  engine: z.literal('batchscope').optional(),
  dataset: z.string(),
  split: z.string(),
  stepMs: z.number(),
  settings: z.object({
    batchSize: z.int(),
    workers: z.int(),
    prefetch: z.int(),
    cache: z.enum(['none', 'encoded', 'decoded', 'shared']),
    device: z.enum(['cpu', 'webgpu']),
  }),
  /** For a search, the most that its choice can give. For a live run, what it gave at the training's pace. */
  samplesPerSecond: z.number(),
  /** The lowest and highest of its repeats or its windows. */
  spread: z.tuple([z.number(), z.number()]),
  waitShare: z.number(),
  cpuCores: z.number(),
  memoryBytes: z.number(),
  stageMs: z.object({ read: z.number(), decode: z.number(), transform: z.number(), collate: z.number() }).nullable(),
  conclusion: z.string(),
  /** A live run's throughput, as seconds and samples a second. */
  series: z.array(z.tuple([z.number(), z.number()])),
})

/** A finished run or search, as it is kept across restarts. */
export type RunRecord = z.output<typeof recordSchema>
export type RunOrigin = Pick<RunRecord, 'dataset' | 'split'>

/** Newest first. Raise the version for any change that an older file would not satisfy. */
export const historyFormat = { version: 1, schema: z.array(recordSchema), initial: [] as RunRecord[] }

const MOST_RECORDS = 200
const MOST_POINTS = 120

/** The two halves of a PyTorch comparison share their time, and ours comes first. */
function newestFirst(a: RunRecord, b: RunRecord): number {
  return b.at.localeCompare(a.at) || (b.engine ?? '').localeCompare(a.engine ?? '')
}

export function withRecords(history: readonly RunRecord[], ...records: RunRecord[]): RunRecord[] {
  return [...records, ...history].sort(newestFirst).slice(0, MOST_RECORDS)
}

function stamp(): Pick<RunRecord, 'id' | 'at'> {
  return { id: randomUUID(), at: new Date().toISOString() }
}

function spreadOf(values: readonly number[]): [number, number] {
  const sorted = values.toSorted((a, b) => a - b)
  return [sorted[0], sorted[sorted.length - 1]]
}

/** One setting of a live run. `points` are those since the setting began. */
export function liveRecord(origin: RunOrigin, assessment: Assessment, points: readonly LivePoint[]): RunRecord {
  const { summary, verdict, stepMs, settings } = assessment
  const { samplesPerSecond, waitShare, cpuCores, memoryBytes, stageMs } = summary
  const end = points.at(-1)?.seconds ?? 0
  const start = points.at(0)?.seconds ?? 0
  const assessed = points.filter(({ seconds }) => seconds > end - summary.seconds)
  const every = Math.ceil(points.length / MOST_POINTS)
  return {
    ...stamp(),
    ...origin,
    ...{ kind: 'live', stepMs, settings, samplesPerSecond, waitShare, cpuCores, memoryBytes, stageMs },
    spread: spreadOf([samplesPerSecond, ...assessed.map((point) => point.samplesPerSecond)]),
    conclusion: `${verdict.headline} ${verdict.evidence}`,
    series: points
      .filter((_, at) => at % every === 0)
      .map((point) => [Number((point.seconds - start).toFixed(1)), Number(point.samplesPerSecond.toPrecision(4))]),
  }
}

/** A search's choice and, after one on PyTorch, our own loader with as many workers. */
export function searchRecords(
  origin: RunOrigin,
  kind: RunRecord['kind'],
  stepMs: number,
  { choice, reason, engineTrials = [] }: TuneResult,
): RunRecord[] {
  const { at } = stamp()
  const record = (trial: Trial, conclusion: string): RunRecord => {
    const { batchSize, workers, prefetch, cache, device } = trial
    const { samplesPerSecond, repeats, waitShare, cpuCores, memoryBytes, stageMs } = trial
    return {
      ...stamp(),
      ...origin,
      ...{ at, kind, stepMs, samplesPerSecond, waitShare, cpuCores, memoryBytes, stageMs, conclusion },
      settings: { batchSize, workers, prefetch, cache, device },
      spread: spreadOf(repeats),
      series: [],
    }
  }
  const distance = ({ workers }: Trial): number => Math.abs(workers - choice.workers)
  const ours = engineTrials.toSorted((a, b) => distance(a) - distance(b)).at(0)
  if (!ours) return [record(choice, reason)]
  const beside = record(ours, `On the same pipeline as PyTorch, Batchscope gives ${describeRate(ours)}.`)
  return [{ ...beside, engine: 'batchscope' }, record(choice, reason)]
}
