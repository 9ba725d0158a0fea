import type { DecodeConfig } from '../dataset/options.js'
import { checkIndex, type DatasetDescription } from '../dataset/description.js'
import { abortedError, BatchscopeError } from '../errors/errors.js'
import { suggest } from '../errors/wording.js'
import type { Source } from '../formats/source.js'
import { usableCores } from '../runtime/machine/cores.js'
import { sharedArray } from '../runtime/memory.js'
import { ThreadPool, type WorkOptions } from '../runtime/task.js'
import { ColumnCache } from './query/column-cache.js'
import { fieldNamed } from './measure/field-measures.js'
import type { FindInput } from './query/find-task.js'
import type { AudioClip, SamplePreview } from './preview/preview-types.js'
import type { QueryInput, QueryOutput } from './query/query-task.js'
import type { Query } from './query/query-types.js'
import type { SampleJob, SampleJobs, SampleSetup } from './preview/sample-task.js'
import type { StatisticsInput, StatisticsUpdate } from './statistics/statistics-task.js'
import type { Statistics } from './statistics/statistics-types.js'

const SAMPLE_TASK = new URL('./preview/sample-task.js', import.meta.url)
const QUERY_TASK = new URL('./query/query-task.js', import.meta.url)
const FIND_TASK = new URL('./query/find-task.js', import.meta.url)
const STATISTICS_TASK = new URL('./statistics/statistics-task.js', import.meta.url)

/** Answers questions about an opened dataset. All reading and decoding happens in other threads. */
export class Inspector {
  private readonly sampleThreads: ThreadPool<SampleSetup>
  private readonly queryThread = new ThreadPool()
  /** For work that may last long, and so must not wait for its turn. */
  private readonly lonePools = new Set<ThreadPool>()
  private readonly columns = new ColumnCache()
  private readonly finished = new Map<string, Statistics>()
  private readonly holds = sharedArray(Int32Array, 1)
  private closed = false

  constructor(
    readonly source: Source,
    readonly decode: DecodeConfig,
  ) {
    const size = Math.max(2, Math.min(4, usableCores()))
    this.sampleThreads = new ThreadPool(size, { setup: { splits: source.splits, decode } })
  }

  /**
   * Previews of the first few of `indices`: as many as fit in a short slice of time, and at least one. The caller
   * asks again for those that it still wants, so nothing is queued here for samples that have scrolled away.
   */
  async previews(split: string, indices: number[], fields: string[], side: number): Promise<SamplePreview[]> {
    return this.ask(split, indices, fields, { job: 'previews', indices, fields, side })
  }

  async audioClip(split: string, index: number, field: string): Promise<AudioClip> {
    return this.ask(split, [index], [field], { job: 'clip', index, field })
  }

  /** The absolute path of the file that holds a sample. */
  async file(split: string, index: number): Promise<string | undefined> {
    return this.ask(split, [index], [], { job: 'file', index })
  }

  /** The indices of the samples that match, in the order asked for. */
  async query(split: string, query: Query, options?: WorkOptions): Promise<Uint32Array> {
    const input = { description: this.split(split), decode: this.decode, query, columns: this.columns.of(split) }
    const { indices, columns } = await this.urgently(
      this.queryThread.run<QueryInput, QueryOutput>(QUERY_TASK, input, options),
    )
    this.columns.add(split, columns)
    return indices
  }

  /** The index that `text` stands for: an index itself, a key, or part of a key. */
  async find(split: string, text: string): Promise<number | undefined> {
    const description = this.split(split)
    // Keys in tar shards are often digits, but with leading zeros.
    if (/^(0|[1-9]\d*|[1-9]\d{0,2}(,\d{3})+)$/.test(text)) {
      const index = Number(text.replaceAll(',', ''))
      if (index < description.length) return index
    }
    return this.urgently(this.runAlone<FindInput, number | undefined>(FIND_TASK, { description, text }))
  }

  /** Statistics over every sample of a split. `onProgress` receives each part that has changed. */
  async statistics(split: string, { signal, onProgress }: WorkOptions<Partial<Statistics>> = {}): Promise<Statistics> {
    const { fields: order } = this.split(split)
    const known = this.finished.get(split)
    if (known) return known
    const byName = new Map<string, Statistics['fields'][number]>()
    const statistics: Statistics = { balance: [], fields: [] }
    const merge = ({ progress, balance, fields, columns }: StatisticsUpdate): void => {
      const changes: Partial<Statistics> = {}
      if (balance) changes.balance = [...statistics.balance, balance]
      for (const field of fields ?? []) byName.set(field.field, field)
      if (fields) changes.fields = order.flatMap(({ name }) => byName.get(name) ?? [])
      if (columns) this.columns.add(split, columns)
      Object.assign(statistics, changes)
      onProgress?.({ ...changes, progress })
    }
    const input = { splits: this.source.splits, split, decode: this.decode, holds: this.holds }
    await this.runAlone<StatisticsInput, void, StatisticsUpdate>(STATISTICS_TASK, input, { signal, onProgress: merge })
    this.finished.set(split, statistics)
    return statistics
  }

  /** Makes the statistics wait, without losing their work, until the returned function is called. */
  holdStatistics(): () => void {
    Atomics.add(this.holds, 0, 1)
    return () => {
      Atomics.sub(this.holds, 0, 1)
      Atomics.notify(this.holds, 0)
    }
  }

  /** Resolves once every thread has stopped. */
  async close(): Promise<void> {
    this.closed = true
    await Promise.all([this.sampleThreads, this.queryThread, ...this.lonePools].map((pool) => pool.close()))
  }

  private split(name: string): DatasetDescription {
    const { splits } = this.source
    if (this.closed) throw abortedError()
    if (Object.hasOwn(splits, name)) return splits[name]
    throw new BatchscopeError('USAGE', `The dataset has no split "${name}".\n${suggest(name, Object.keys(splits))}`)
  }

  private ask<Job extends SampleJob>(
    split: string,
    indices: number[],
    fields: string[],
    job: Job,
  ): Promise<SampleJobs[Job['job']]['output']> {
    const description = this.split(split)
    for (const index of indices) checkIndex(index, description.length)
    for (const field of fields) fieldNamed(description.fields, field)
    return this.urgently(this.sampleThreads.run(SAMPLE_TASK, { ...job, split }))
  }

  /** Someone is waiting to see this work, so the statistics leave it the processor. */
  private urgently<Result>(work: Promise<Result>): Promise<Result> {
    return work.finally(this.holdStatistics())
  }

  private async runAlone<Input, Output, Update = never>(
    module: URL,
    input: Input,
    options?: WorkOptions<Update>,
  ): Promise<Output> {
    const pool = new ThreadPool()
    this.lonePools.add(pool)
    try {
      return await pool.run<Input, Output, Update>(module, input, options)
    } finally {
      await pool.close()
      this.lonePools.delete(pool)
    }
  }
}
