import { availableParallelism } from 'node:os'
import { decodeSchema } from '../../dataset/options.js'
import { settingsFor } from '../../config/parse.js'
import type { Config } from '../../config/schema.js'
import { toBatchscopeError } from '../../errors/errors.js'
import type { Source } from '../../formats/source.js'
import { throttled } from '../../formats/throttled.js'
import { runTask, TaskThread, type WorkOptions } from '../../runtime/task.js'
import { flagOfError } from './checks/unreadable.js'
import { addFlag } from './flags.js'
import type { ReportInput } from './report-task.js'
import type { HealthReport } from './report.js'
import type { Chunk, ScanInput, ScanOutput, ScanSetup } from './scan-task.js'
import { createSurvey, UNREADABLE, UNSCANNED, type ScannedSplit } from './survey.js'

const SCAN_TASK = new URL('./scan-task.js', import.meta.url)
const REPORT_TASK = new URL('./report-task.js', import.meta.url)
const MEDIA_A_CHUNK = 32
const ROWS_A_CHUNK = 1024
const MOST_THREADS = 8
const PROGRESS_MS = 50

export interface HealthOptions extends WorkOptions {
  /** Its fields, exclusions and decode settings are followed. */
  config?: Config
}

function splitsToScan(source: Source, config?: Config): ScannedSplit[] {
  return Object.entries(source.splits).map(([name, description]) => ({
    name,
    description,
    fields: description.fields.filter((field) => config?.dataset.fields?.includes(field.name) ?? true),
    decode: config ? settingsFor(config, name).decode : decodeSchema.parse({}),
  }))
}

function* chunksOf(splits: ScannedSplit[]): Generator<Chunk, void> {
  for (const [split, { description, fields }] of splits.entries()) {
    const size = fields.some(({ kind }) => kind === 'image' || kind === 'audio') ? MEDIA_A_CHUNK : ROWS_A_CHUNK
    for (let start = 0; start < description.length; start += size) {
      yield { split, start, end: Math.min(description.length, start + size) }
    }
  }
}

/** One thread's share of a scan. Its findings go into `results`. */
class Lane {
  readonly thread = new TaskThread()
  private isSetUp = false

  constructor(
    private readonly setup: ScanSetup,
    private readonly results: Pick<ReportInput, 'flags' | 'labelNames'>,
    private readonly signal?: AbortSignal,
  ) {}

  async scan(chunk: Chunk): Promise<void> {
    const { setup, results, signal } = this
    try {
      const input = { ...chunk, setup: this.isSetUp ? undefined : setup }
      const { flags, labelNames } = await this.thread.run<ScanInput, ScanOutput>(SCAN_TASK, input, { signal })
      this.isSetUp = true
      for (const flag of flags) addFlag(results.flags, flag)
      for (const [label, name] of labelNames) results.labelNames.set(label, name)
    } catch (thrown) {
      this.isSetUp = false
      const { split, start, end } = chunk
      const { states, splits } = setup.survey
      const first = splits[split].start + start
      // The chunk's findings were lost, so none of it counts as scanned.
      states.fill(UNSCANNED, first, first + end - start)
      if (signal?.aborted) return
      const error = toBatchscopeError(thrown)
      if (error.code !== 'WORKER_FAILED') throw error
      if (end - start > 1) {
        // One at a time, to learn which sample ends the thread.
        for (let index = start; index < end; index++) await this.scan({ split, start: index, end: index + 1 })
      } else {
        states[first] = UNREADABLE
        addFlag(results.flags, { ...flagOfError(error), at: first })
      }
    }
  }
}

/**
 * Decodes every sample of every split in worker threads, apart from those in `dataset.exclude`. Aborting does not
 * reject: it gives a report of what was scanned, with `complete` false.
 */
export async function scanHealth(
  source: Source,
  { config, signal, onProgress }: HealthOptions = {},
): Promise<HealthReport> {
  const splits = splitsToScan(source, config)
  const survey = createSurvey(splits)
  const setup: ScanSetup = { splits, survey, exclude: new Set(config?.dataset.exclude) }
  const input: ReportInput = { splits, survey, flags: new Map(), labelNames: new Map(), complete: false }
  const total = survey.states.length
  const chunks = chunksOf(splits)
  let done = 0
  const showProgress = (count: number): void => onProgress?.({ label: 'Scanning', done: count, total })
  const tick = throttled(PROGRESS_MS, showProgress)
  const lanes = Array.from(
    { length: Math.min(MOST_THREADS, availableParallelism()) },
    () => new Lane(setup, input, signal),
  )
  const work = async (lane: Lane): Promise<void> => {
    for (let next = chunks.next(); !next.done && !signal?.aborted; next = chunks.next()) {
      await lane.scan(next.value)
      const report = done === 0 ? showProgress : tick
      done += next.value.end - next.value.start
      if (!signal?.aborted) report(done)
    }
  }
  showProgress(0)
  try {
    await Promise.all(lanes.map(work))
  } finally {
    await Promise.all(lanes.map(({ thread }) => thread.close()))
  }
  try {
    if (!signal?.aborted) onProgress?.({ label: 'Comparing samples', done: total, total })
    return await runTask<ReportInput, HealthReport>(REPORT_TASK, { ...input, complete: true }, { signal })
  } catch (error) {
    if (!signal?.aborted) throw error
    return runTask<ReportInput, HealthReport>(REPORT_TASK, input)
  }
}
