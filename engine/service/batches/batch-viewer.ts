import { randomUUID } from 'node:crypto'
import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Config } from '../../config/schema.js'
import { abortedError } from '../../errors/errors.js'
import { fieldNamed } from '../../inspect/measure/field-measures.js'
import { fieldHolding, numbersIn } from '../../inspect/objects/object-fields.js'
import type { AudioClip } from '../../inspect/preview/preview-types.js'
import { selectFields, type LoaderPlan } from '../../loader/plan/loader-plan.js'
import { samplesOf } from '../../loader/plan/schedule.js'
import { planSplit } from '../../loader/plan/split-plan.js'
import type { HostOptions, LentBatch, BatchLoader } from '../../loader/types.js'
import type { Progress, ThreadPool } from '../../runtime/task.js'
import type { Tensor } from '../../tensor/tensor.js'
import {
  COLUMNS_PER_PAGE,
  croppedBatches,
  type BatchSample,
  type BatchSummary,
  type ClassMix,
  type CroppedObjects,
  type Position,
  type RankShare,
  type SampleCell,
  type ShownBatch,
} from '../calls/batches.js'
import type { CallContext } from '../calls/call.js'
import type { TokenLengths, TokenPage } from '../calls/tokens.js'
import { Turns } from '../turns.js'
import type { OpenDataset } from '../workspace/workspace.js'
import type { ClassMixRequest } from './class-mix-task.js'
import type { ClipRequest } from './clip-task.js'
import { DeliveredObjects, fromBatch } from './delivered-objects.js'
import { isColumn, packBatch } from './entries.js'
import { withBatchFormats } from './objects.js'
import type { SamplesRequest } from './samples-task.js'
import type { SaveRequest } from './save-task.js'
import { noSound } from './sound.js'
import type { StoredObjectsRequest } from './stored-objects-task.js'
import { entriesOfTokens, LengthCounter, rowsRequest, tokenFieldsOf } from './token-viewer.js'

const RANKS_SHOWN = 32
const MIX_BATCHES = 20
const MIX_SAMPLES = 20_000

/** The run of up to `size` places, out of `total`, that holds `place`. */
function windowAround(place: number, size: number, total: number): number[] {
  const first = Math.floor(Math.max(0, Math.min(place, total - 1)) / size) * size
  return Array.from({ length: Math.min(size, total - first) }, (_, offset) => first + offset)
}

/** They serve one viewer after another, since starting them takes longer than drawing a batch. */
export type ViewerThreads = Record<'drawing' | 'counting', ThreadPool>

/** One loader, for one config and rank, and the batch of it that is on show. */
export class BatchViewer {
  private readonly closing = new AbortController()
  private loader?: Promise<BatchLoader>
  private readonly id = randomUUID()
  private planned?: LoaderPlan
  /** Opening the loader can outlast the call that began it, so progress goes to the latest one. */
  private onProgress?: (progress: Progress) => void
  /** Held, so that paging through it and saving it use the very bytes that were shown. */
  private held?: { batch: LentBatch; summary?: BatchSummary }
  /** A slot must not be released while a thread reads it, so work on batches takes turns. */
  private readonly turns = new Turns()
  private saving: Promise<unknown> = Promise.resolve()
  private readonly lengthCounter = new LengthCounter(this.closing.signal)

  constructor(
    private readonly dataset: OpenDataset,
    private readonly config: Config,
    private readonly threads: ViewerThreads,
    private readonly openLoader: (options: HostOptions) => Promise<BatchLoader>,
  ) {}

  show(
    position: Position,
    page: { first: number; firstColumn?: number; count: number; side: number },
    { signal, onProgress }: CallContext<Progress>,
  ): Promise<ShownBatch | null> {
    this.onProgress = onProgress
    return this.inTurn(signal, async (loader) => {
      if (loader.length === 0) return null
      const held = await this.hold(loader, position)
      if (signal.aborted) throw abortedError()
      const { number, size, skipped } = held.batch
      const rows = windowAround(page.first, page.count, size)
      const summary = (held.summary ??= await this.run<unknown, BatchSummary>(
        'drawing',
        'summary',
        packBatch(held.batch),
      ))
      const tokens = tokenFieldsOf(this.plan, held.batch)
      const apart = entriesOfTokens(this.plan, tokens)
      const names = summary.entries.map(({ name }) => name).filter((name) => isColumn(name) && !apart.has(name))
      const shown =
        page.firstColumn === undefined ? undefined : windowAround(page.firstColumn, COLUMNS_PER_PAGE, names.length)
      const samples = await this.draw(loader, held.batch, rows, page.side, shown?.map((at) => names[at]) ?? names)
      const columns = { first: shown?.[0] ?? 0, total: names.length }
      return {
        ...summary,
        number,
        batches: loader.length,
        size,
        samples,
        columns,
        tokens,
        skipped,
        warnings: loader.warnings,
      }
    })
  }

  acrossEpochs(index: number, epochs: number[], side: number, signal: AbortSignal): Promise<BatchSample[]> {
    return this.inTurn(signal, async (loader) => {
      const samples: BatchSample[] = []
      for (const epoch of epochs) {
        if (signal.aborted) throw abortedError()
        const batch = await loader.peek(epoch, [index])
        samples.push(...(await this.draw(loader, batch, [0], side).finally(() => batch.release())))
      }
      return samples
    })
  }

  clip(position: Position, row: number, name: string, signal: AbortSignal): Promise<AudioClip> {
    return this.inTurn(signal, async (loader) => {
      const { batch } = await this.hold(loader, position)
      if (!Object.hasOwn(batch.sounds, name) || row >= batch.size) throw noSound(name)
      const { field, heard } = batch.sounds[name]
      return this.run<ClipRequest, AudioClip>('drawing', 'clip', {
        batch: packBatch(batch),
        row,
        field,
        heard: heard?.[row],
      })
    })
  }

  tokens(position: Position, field: string, first: number, signal: AbortSignal): Promise<TokenPage> {
    return this.inTurn(signal, async (loader) => {
      const { batch } = await this.hold(loader, position)
      return this.run('drawing', 'token-rows', {
        ...rowsRequest(this.plan, loader, batch, field, first),
        opened: this.id,
      })
    })
  }

  async lengths(field: string, maxLength?: number): Promise<TokenLengths> {
    return this.lengthCounter.lengths(this.plan, await this.open(), field, maxLength)
  }

  save(position: Position, file: string, signal: AbortSignal): Promise<void> {
    const saved = this.inTurn(signal, async (loader) => {
      const { batch } = await this.hold(loader, position)
      const jsonFields = this.dataset.description.fields.filter(({ kind }) => kind === 'json').map(({ name }) => name)
      await this.run<SaveRequest, void>('drawing', 'save', { batch: packBatch(batch), jsonFields, file })
    })
    this.saving = saved.catch(() => undefined)
    return saved
  }

  async ranks({ epoch, rank: own, worldSize }: Position, signal: AbortSignal): Promise<RankShare[]> {
    const loader = await this.open()
    const shares: RankShare[] = []
    for (const rank of windowAround(own, RANKS_SHOWN, worldSize)) {
      await nextTurn(undefined, { signal })
      const { samples, batches, padded, dropped } = await loader.plan(epoch, rank)
      shares.push({ rank, batches, padded, dropped, samples })
    }
    return shares
  }

  async classMix({ epoch, batch }: Position, field: string, signal: AbortSignal): Promise<ClassMix> {
    const { batchSize, onError } = this.config
    const loader = await this.open()
    const plan = await loader.plan(epoch)
    const numbers = windowAround(
      batch,
      Math.max(1, Math.min(MIX_BATCHES, Math.floor(MIX_SAMPLES / batchSize))),
      plan.batches,
    )
    const [first = 0] = numbers
    const batches: Uint32Array[] = []
    for (const number of numbers) {
      if (signal.aborted) throw abortedError()
      // Which samples a batch skips is known only by building it.
      const indices =
        onError === 'skip'
          ? await fromBatch(loader.peek(epoch, number), ({ values }) => numbersIn(values.__index__))
          : samplesOf(plan, number).indices
      batches.push(Uint32Array.from(indices ?? []))
    }
    const request: ClassMixRequest = { description: this.dataset.description, field, batches }
    return { field, first, counts: await this.run('counting', 'class-mix', request, signal) }
  }

  async cropped({ epoch, batch }: Position, name: string, signal: AbortSignal): Promise<CroppedObjects> {
    const { description } = this.dataset
    const loader = await this.open()
    const fields = withBatchFormats(selectFields(description, this.config.dataset.fields), this.config)
    const boxes = fieldNamed(fields, name)
    const labels = fieldHolding(fields, boxes.objects?.of ?? '', 'labels')
    const numbers = windowAround(batch, croppedBatches(this.config.batchSize), loader.length)
    const delivered = new DeliveredObjects(boxes, labels)
    for (const number of numbers) {
      if (signal.aborted) throw abortedError()
      await fromBatch(loader.peek(epoch, number), (built) => delivered.add(built))
    }
    const request = { description, names: labels ? [name, labels.name] : [name], indices: delivered.indices }
    const stored = await this.run<StoredObjectsRequest, Map<number, number>>(
      'counting',
      'stored-objects',
      request,
      signal,
    )
    return { first: numbers.at(0) ?? 0, last: numbers.at(-1) ?? 0, ...delivered.comparedWith(stored) }
  }

  /** Lets a save finish first, or an edit or a change of view would drop it without a word. */
  async close(): Promise<void> {
    await this.saving
    this.closing.abort()
    await this.dropLoader()
  }

  private run<Input, Output>(
    thread: keyof ViewerThreads,
    task: string,
    input: Input,
    signal?: AbortSignal,
  ): Promise<Output> {
    return this.threads[thread].run(new URL(`./${task}-task.js`, import.meta.url), input, {
      signal: signal ? AbortSignal.any([signal, this.closing.signal]) : this.closing.signal,
    })
  }

  private get plan(): LoaderPlan {
    return (this.planned ??= planSplit({ ...this.dataset, config: this.config }, { kept: new Uint32Array() }))
  }

  private open(): Promise<BatchLoader> {
    const { signal } = this.closing
    if (signal.aborted) return Promise.reject(abortedError())
    return (this.loader ??= this.openLoader({
      signal,
      recordCrops: true,
      onProgress: (progress) => this.onProgress?.(progress),
    }))
  }

  private async dropLoader(): Promise<void> {
    const { loader, held } = this
    this.loader = this.held = undefined
    held?.batch.release()
    await (await loader?.catch(() => undefined))?.close()
  }

  private inTurn<Result>(signal: AbortSignal, work: (loader: BatchLoader) => Promise<Result>): Promise<Result> {
    return this.turns.take(async () => {
      if (signal.aborted) throw abortedError()
      try {
        return await work(await this.open())
      } catch (error) {
        // Trying again then starts afresh, with a new device, new workers and the modules as they are now.
        if (!signal.aborted) await this.dropLoader()
        throw this.closing.signal.aborted ? abortedError() : error
      }
    })
  }

  private async hold(loader: BatchLoader, { epoch, batch }: Position): Promise<NonNullable<BatchViewer['held']>> {
    const number = Math.min(batch, loader.length - 1)
    if (this.held?.batch.epoch === epoch && this.held.batch.number === number) return this.held
    this.held?.batch.release()
    this.held = undefined
    return (this.held = { batch: await loader.peek(epoch, number) })
  }

  private async draw(
    loader: BatchLoader,
    batch: LentBatch,
    rows: number[],
    side: number,
    names?: string[],
  ): Promise<BatchSample[]> {
    const { values, size, crops } = batch
    const { transforms, decode } = this.config
    const fields = withBatchFormats(this.dataset.description.fields, this.config)
    const request: SamplesRequest = {
      batch: packBatch(batch),
      size,
      rows,
      names,
      fields,
      settings: { transforms, decode },
      sounds: Object.values(batch.sounds).map(({ field }) => field),
      side,
    }
    const drawn = await this.run<SamplesRequest, SampleCell[][]>('drawing', 'samples', request)
    return rows.map((row, place) => {
      const index = Number((values.__index__ as Tensor).data[row])
      const cells = drawn[place].map((cell) => ({ ...cell, crop: crops[cell.name]?.[row] ?? undefined }))
      return { row, index, key: loader.key(index), cells }
    })
  }
}
