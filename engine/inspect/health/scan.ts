import { DEFAULT_DECODE } from '../../dataset/default-decode.js'
import { settingsFor } from '../../config/split-settings.js'
import type { Config } from '../../config/schema.js'
import { toBatchscopeError } from '../../errors/errors.js'
import type { Source } from '../../formats/source.js'
import { takesAnyRate } from '../../ops/audio/rates.js'
import { throttled } from '../../runtime/throttled.js'
import { usableCores } from '../../runtime/machine/cores.js'
import { runTask, ThreadPool, type WorkOptions } from '../../runtime/task.js'
import { ThreadCrash } from '../../runtime/thread.js'
import { tokenPlans } from '../text/token-plans.js'
import { flagOfError } from './checks/unreadable.js'
import { addFlag } from './report/flags.js'
import type { ReportInput } from './report/report-task.js'
import type { HealthReport } from './report/report.js'
import { findContent } from './survey/content.js'
import type { Chunk, ScanOutput, ScanSetup } from './survey/scan-task.js'
import { createSurvey, UNREADABLE, UNSCANNED, type ScannedSplit } from './survey/survey.js'

const SCAN_TASK = new URL('./survey/scan-task.js', import.meta.url)
const REPORT_TASK = new URL('./report/report-task.js', import.meta.url)
const MEDIA_A_CHUNK = 32
const ROWS_A_CHUNK = 1024
const MOST_THREADS = 8
const PROGRESS_MS = 50

export interface HealthOptions extends WorkOptions {
  /** Its fields, decode settings and tokenising are followed. */
  config?: Config
  /** The keys of samples to leave out. */
  exclude?: Set<string>
  /** Scans only this split. */
  split?: string
}

function splitsToScan(source: Source, { config, split }: HealthOptions): ScannedSplit[] {
  const chosen = config?.dataset.fields && new Set(config.dataset.fields)
  return Object.entries(source.splits)
    .filter(([name]) => name === (split ?? name))
    .map(([name, description]) => ({
      name,
      description,
      // An image that is loaded on request is one that most samples lack.
      fields: description.fields.filter(
        (field) => chosen?.has(field.name) ?? !(field.onRequest && field.kind === 'image'),
      ),
      decode: config ? settingsFor(config, name, source).decode : DEFAULT_DECODE,
      tokenised: config ? tokenPlans(description.fields, settingsFor(config, name, source)) : [],
      resampled: Object.entries(config ? settingsFor(config, name, source).transforms : {}).flatMap(([field, ops]) =>
        takesAnyRate(ops) ? [field] : [],
      ),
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

/** Hands out chunks to a pool, and gathers their findings. */
class Scanner {
  readonly flags: ReportInput['flags'] = new Map()
  readonly labelNames: ReportInput['labelNames'] = new Map()

  constructor(
    private readonly setup: ScanSetup,
    private readonly signal: AbortSignal | undefined,
    private readonly onScanned: (samples: number) => void,
  ) {}

  /** Returns the chunks that need more memory than each of that many threads has. */
  async scanAll(chunks: Iterator<Chunk, void>, threads: number): Promise<Chunk[]> {
    const pool = new ThreadPool(threads, { setup: this.setup })
    const tooLarge: Chunk[] = []
    const work = async (): Promise<void> => {
      for (let next = chunks.next(); !next.done && !this.signal?.aborted; next = chunks.next()) {
        try {
          await this.scan(pool, next.value)
          this.onScanned(next.value.end - next.value.start)
        } catch (error) {
          if (this.signal?.aborted) return
          if (threads === 1 || toBatchscopeError(error).code !== 'MEMORY_LIMIT') throw error
          tooLarge.push(next.value)
        }
      }
    }
    try {
      await Promise.all(Array.from({ length: threads }, work))
    } finally {
      await pool.close()
    }
    return tooLarge
  }

  private async scan(pool: ThreadPool<ScanSetup>, chunk: Chunk): Promise<void> {
    const { split, start, end } = chunk
    const { states, splits } = this.setup.survey
    const first = splits[split].start + start
    try {
      const { flags, labelNames } = await pool.run<Chunk, ScanOutput>(SCAN_TASK, chunk, { signal: this.signal })
      for (const flag of flags) addFlag(this.flags, flag)
      for (const [label, name] of labelNames) this.labelNames.set(label, name)
    } catch (error) {
      // The chunk's findings were lost, so none of it counts as scanned.
      states.fill(UNSCANNED, first, first + end - start)
      if (!(error instanceof ThreadCrash) || start === end) throw error
      // A thread that ends with no sample to read is no sample's fault.
      await this.scan(pool, { split, start, end: start })
      if (end - start > 1) {
        // One at a time, to learn which sample ends the thread.
        for (let index = start; index < end; index++) await this.scan(pool, { split, start: index, end: index + 1 })
      } else {
        states[first] = UNREADABLE
        addFlag(this.flags, { ...flagOfError(error), at: first })
      }
    }
  }
}

/**
 * Decodes every sample of every split in worker threads, apart from the excluded ones. Aborting does not
 * reject: it gives a report of what was scanned, with `complete` false.
 */
export async function scanHealth(source: Source, options: HealthOptions = {}): Promise<HealthReport> {
  const { exclude = new Set<string>(), signal, onProgress } = options
  const splits = splitsToScan(source, options)
  const contents = await findContent(splits, { signal }).catch((error: unknown) => {
    if (signal?.aborted) return []
    throw error
  })
  const survey = createSurvey(splits, contents)
  const total = survey.states.length
  let done = 0
  const showProgress = (count: number): void => onProgress?.({ label: 'Scanning', done: count, total })
  const tick = throttled(PROGRESS_MS, showProgress, 0)
  const scanner = new Scanner({ splits, survey, exclude }, signal, (samples) => {
    done += samples
    if (!signal?.aborted) tick(done)
  })
  showProgress(0)
  const tooLarge = await scanner.scanAll(chunksOf(splits), Math.min(MOST_THREADS, usableCores()))
  await scanner.scanAll(tooLarge.values(), 1)
  const input: ReportInput = { splits, survey, flags: scanner.flags, labelNames: scanner.labelNames, complete: false }
  try {
    if (!signal?.aborted) onProgress?.({ label: 'Comparing samples', done: total, total })
    return await runTask<ReportInput, HealthReport>(REPORT_TASK, { ...input, complete: true }, { signal })
  } catch (error) {
    if (!signal?.aborted) throw error
    return runTask<ReportInput, HealthReport>(REPORT_TASK, input)
  }
}
