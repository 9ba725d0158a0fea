import { z } from 'zod'

/** Python writes these reports, in `engine/python/batchscope/watching/report.py`. Times count from `startedAt`. */
export const REPORT_VERSION = 1

export const FINDING_KINDS = [
  'repeated-randomness',
  'duplicated-samples',
  'same-order',
  'unshuffled-labels',
  'random-evaluation',
  'value-range',
  'worker-restart',
  'memory-growth',
] as const

/** The message says what is wrong, with the evidence. */
const findingSchema = z.object({ kind: z.enum(FINDING_KINDS), message: z.string(), fix: z.string() })

const verdictSchema = z.object({
  /** Whether the loader holds the script back. */
  waiting: z.boolean(),
  headline: z.string(),
  evidence: z.string(),
  /** The best first. `speedUp` is the loop's expected gain, such as 1.8, which the text gives too. */
  changes: z.array(z.object({ text: z.string(), speedUp: z.number() })),
  /** What was measured, and what limits it. */
  notes: z.array(z.string()),
})

/** One point of the charts. A long run's points are merged, so that there are at most 240. */
const pointSchema = z.object({
  seconds: z.number(),
  samplesPerSecond: z.number(),
  /** The rate at which the script would take samples if it never waited. */
  needed: z.number().nullable(),
  queueDepth: z.number(),
  waitMedianMs: z.number(),
  waitP95Ms: z.number(),
  cpuCores: z.number(),
  memoryBytes: z.number(),
})

/** Its start in seconds, and its length in milliseconds. */
const spanSchema = z.tuple([z.number(), z.number()])

const paceSchema = z.object({
  batches: z.int(),
  samplesPerSecond: z.number(),
  /** The mean time of a step, without the wait. */
  stepMs: z.number(),
  /** The mean wait for a batch. */
  waitMs: z.number(),
  /** From 0 to 1. It leaves out the first start of the workers, and any time in which the GPU was still busy. */
  waitShare: z.number(),
  /** The mean count of finished batches at the moments that the script asked for one. */
  queueDepth: z.number(),
  /** The mean wait at an epoch's start. */
  epochStallMs: z.number(),
  /** Of all its workers. */
  cpuCores: z.number(),
  memoryBytes: z.number(),
})

const rankSchema = paceSchema.extend({
  rank: z.int(),
  /** Whether the other ranks wait for this one's loader. */
  straggler: z.boolean(),
  /** With no workers, the one row is the script's own process. `spans` are the latest batches that each built. */
  workers: z.array(
    z.object({ worker: z.int(), cpuCores: z.number(), memoryBytes: z.number(), spans: z.array(spanSchema) }),
  ),
  /** The script's latest waits, over the same time as the workers' spans. Between them lie its steps. */
  waits: z.array(spanSchema),
})

/** Rates, cores and memory are sums over the ranks. The other figures are those of the rank that waits most. */
const loaderSchema = paceSchema.extend({
  /** Its variable, or else its dataset's class. No two loaders of a report share one. */
  name: z.string(),
  dataset: z.string(),
  role: z.enum(['training', 'evaluation', 'unknown']),
  /** The script's line that made it. */
  source: z.object({ file: z.string(), line: z.int() }).nullable(),
  /** `FILE.py:NAME`, where a module's global variable holds it. */
  target: z.string().nullable(),
  batchSize: z.int().nullable(),
  numWorkers: z.int(),
  prefetchFactor: z.int().nullable(),
  persistentWorkers: z.boolean(),
  /** With `cuda`, a wait counts only while the GPU had nothing to do. */
  clock: z.enum(['host', 'cuda']),
  /** The latest 240. */
  epochs: z.array(z.object({ epoch: z.int(), seconds: z.number(), stallMs: z.number(), batches: z.int() })),
  /** In the order of the work. A transform has its class's name. */
  stages: z.array(
    z.object({
      name: z.string(),
      kind: z.enum(['read', 'transform', 'rest', 'collate', 'hand-over']),
      msPerSample: z.number(),
    }),
  ),
  hotLines: z.array(z.object({ file: z.string(), line: z.int(), code: z.string(), msPerSample: z.number() })),
  /** `sample` is its index or its place in a stream, with its file where the dataset lists one. */
  slowestSamples: z.array(z.object({ sample: z.string(), ms: z.number() })),
  ranks: z.array(rankSchema),
  /** Of the first rank. */
  points: z.array(pointSchema),
  findings: z.array(findingSchema),
  verdict: verdictSchema,
})

export const watchReportSchema = z.object({
  format: z.literal('batchscope-watch'),
  version: z.literal(REPORT_VERSION),
  id: z.string(),
  /** A run that is still `running` when its `pid` is gone was killed. */
  state: z.enum(['running', 'finished']),
  pid: z.int(),
  /** The nodes of a cluster share the folder of reports. */
  host: z.string().optional(),
  /** Empty for a notebook. */
  command: z.array(z.string()),
  cwd: z.string(),
  /** The script's interpreter, once it has iterated a loader. */
  python: z.string().nullable(),
  startedAt: z.iso.datetime(),
  seconds: z.number(),
  /** In the order in which they were first iterated. */
  loaders: z.array(loaderSchema),
})

export type WatchReport = z.output<typeof watchReportSchema>
export type WatchedLoader = z.output<typeof loaderSchema>
export type WatchedRank = z.output<typeof rankSchema>
export type WatchPoint = z.output<typeof pointSchema>
export type WatchFinding = z.output<typeof findingSchema>
export type WatchVerdict = z.output<typeof verdictSchema>

/**
 * In the user's data folder. Each watch replaces its `ID.json` there about once a second, in one step, and leaves it
 * when it ends. Ids sort by time, and a new watch removes all but the newest 50.
 */
export const WATCH_FOLDER = 'watched'

/** The loader that a run is about: the one that trains, or else the one with the most batches. */
export function mainLoader({ loaders }: WatchReport): WatchedLoader | undefined {
  const training = loaders.filter(({ role }) => role === 'training')
  return (training.length > 0 ? training : loaders).toSorted((a, b) => b.batches - a.batches)[0]
}
