import type { DeviceCollator, DeviceOpener } from '../collate/device.js'
import { openReader, type SampleReader } from '../dataset/description.js'
import { memoryLimit } from '../runtime/memory.js'
import { reclaimShared } from '../runtime/reclaim.js'
import { Collection } from '../storage/cache/collections.js'
import { isFixedShape, leastBytes } from '../tensor/shape.js'
import { BatchFactory } from './batch/batch-factory.js'
import { BatchMixer } from './batch/batch-mixer.js'
import { withClassesCounted } from './plan/count-classes.js'
import { createCropIndexes } from './decode/crop-indexes.js'
import { measurePopulation } from './plan/population.js'
import { cacheBudget, checkMemory, planMemory, type Sizes } from './memory/budget.js'
import { collectionFor } from './memory/collection-for.js'
import { Meter } from './meter.js'
import { PrefetchQueue } from './batch/prefetch-queue.js'
import type { WorkerSetup } from './workers/protocol.js'
import type { LoaderPlan } from './plan/loader-plan.js'
import { createCacheMemory, SampleCache } from './memory/sample-cache.js'
import type { Schedule } from './plan/schedule.js'
import type { HostOptions, LoaderMetrics, RunningSettings } from './types.js'
import type { ReadAhead } from './ahead/read-ahead.js'

const openDawn: DeviceOpener = async (expectedBytes) =>
  (await import('../collate/webgpu/dawn.js')).openDawn(expectedBytes)

interface Parts {
  reader: SampleReader
  factory: BatchFactory
  queue: PrefetchQueue
  cache?: SampleCache
  collection?: Collection
  ahead?: ReadAhead
}

/** Owns what a loader must give back: threads, slots, the cache, open files and the device. */
export class Resources {
  readonly meter = new Meter()
  private parts?: Parts
  private preparing?: Promise<void>
  private current!: { settings: RunningSettings; schedule: Schedule }
  private plannedArenaBytes = 0
  private readonly closed = new AbortController()

  constructor(
    private readonly loaderPlan: LoaderPlan,
    private readonly options: HostOptions,
  ) {}

  /** Only once `prepare` has finished. */
  get queue(): PrefetchQueue {
    return this.parts!.queue
  }

  get factory(): BatchFactory {
    return this.parts!.factory
  }

  get ahead(): ReadAhead | undefined {
    return this.parts?.ahead
  }

  key(index: number): string {
    return this.parts!.reader.key(index)
  }

  prepare(): Promise<void> {
    return (this.preparing ??= this.assemble())
  }

  configure(settings: RunningSettings, schedule: Schedule): void {
    this.current = { settings, schedule }
    if (!this.parts || this.closed.signal.aborted) return
    this.factory.slots.configure(schedule.mostSamples(), settings.prefetch + 2)
    this.shareMemory()
    this.factory.workers.resize(settings.workers)
    this.ahead?.configure(settings)
    this.queue.configure(schedule, settings.prefetch)
  }

  /** Keeps the process alive until `batch` settles. */
  async waitFor<Batch extends { release(): void } | undefined>(batch: Promise<Batch>): Promise<Batch> {
    const { workers } = this.factory
    workers.hold(1)
    const built = await batch.finally(() => workers.hold(-1))
    if (this.factory.slots.arenaBytesPerSample === this.plannedArenaBytes) return built
    // Fields whose size varies can be counted only now.
    try {
      checkMemory(this.current.settings, this.sizes(this.current.schedule))
    } catch (error) {
      built?.release()
      throw error
    }
    this.shareMemory()
    return built
  }

  clear(): void {
    this.parts?.queue.clear()
  }

  async rest(): Promise<void> {
    if (!this.parts) return
    this.queue.clear()
    this.factory.slots.configure(0, 0)
    this.parts.reader.close?.()
    await Promise.all([this.factory.workers.stop(), this.ahead?.stop()])
    this.configure(this.current.settings, this.current.schedule)
  }

  async close(): Promise<void> {
    this.closed.abort()
    this.clear()
    await this.preparing?.catch(() => undefined)
    await this.rest()
    await this.options.threads?.endFree()
    await this.parts?.factory.device?.close()
    this.parts?.collection?.release()
    reclaimShared(this.parts?.cache?.free() ?? 0)
  }

  sizes(schedule: Schedule): Sizes {
    const { processed, tally } = this.meter
    const { reads, bytesRead, bytesDecoded } = tally
    const varies = this.loaderPlan.fields.map(({ output }) => !isFixedShape(output.shape))
    const least = this.loaderPlan.fields.map(({ output: { dtype, shape, opaque } }) =>
      opaque ? 0 : leastBytes(dtype, shape),
    )
    const counted = least.reduce((sum, bytes, field) => sum + (varies[field] ? bytes : 0), 0)
    return {
      fieldBytes: least,
      varyingBytes: Math.max(0, (this.parts?.factory.slots.arenaBytesPerSample ?? 0) - counted),
      epochSamples: schedule.samples(),
      keptSamples: schedule.population.kept.length,
      sampleBytes:
        processed > 0 ? { encoded: bytesRead / (reads || 1), decoded: bytesDecoded / (reads || 1) } : undefined,
    }
  }

  metrics(): LoaderMetrics {
    const { openedAt, samples, batches, processed, consumerWaitMs } = this.meter
    const { stageMs, bytesRead, cacheHits, reads } = this.meter.tally
    const { queue, factory, cache, collection } = this.parts ?? {}
    return {
      elapsedMs: performance.now() - openedAt,
      samples,
      batches,
      processed,
      stageMs,
      bytesRead,
      consumerWaitMs,
      queueDepth: queue?.ready ?? 0,
      inFlight: queue?.inFlight ?? 0,
      slotBytes: factory?.slots.bytes ?? 0,
      cache: {
        hits: cacheHits,
        // A shared cache holds only a sample's images and clips, so each is read too.
        misses: cache ? reads : collection ? reads - cacheHits : 0,
        bytes: (cache ?? collection)?.bytes ?? 0,
        samples: cache?.samples ?? 0,
        budget: cacheBudget(this.current.settings),
      },
      workerRestarts: factory?.workers.restarts ?? 0,
      startingWorkers: factory?.workers.starting ?? 0,
      device: factory?.device?.metrics(),
      ...(this.ahead && { network: { ...this.ahead.traffic, waitMs: this.meter.network.ms } }),
    }
  }

  /** What the batches and the cache leave is the workers' to decode in. */
  private shareMemory(): void {
    const { settings, schedule } = this.current
    const { slots, cache } = planMemory(settings, this.sizes(schedule))
    this.factory.workers.threads.allowEach((memoryLimit() - slots - cache) / Math.max(1, settings.workers))
    this.plannedArenaBytes = this.factory.slots.arenaBytesPerSample
  }

  private async assemble(): Promise<void> {
    const { description, settings, population, fields, names, mixing } = this.loaderPlan
    const { options } = this
    const { decode, seed, collate, cache: stores } = settings
    const work = { signal: this.closed.signal, onProgress: options.onProgress }
    Object.assign(population, await measurePopulation(this.loaderPlan, work))
    const counted = mixing && (await withClassesCounted(mixing, { description, kept: population.kept, decode }, work))
    const mixer = counted && new BatchMixer(counted, seed, options.ring)
    const reader = await openReader(description)
    const images = fields.filter(({ input }) => input.kind === 'image')
    const remembered = options.steadyPace ? 0 : description.length
    const setup: WorkerSetup = {
      description,
      fields,
      names,
      seed,
      decode,
      cache:
        stores === 'none' || stores === 'shared'
          ? undefined
          : { stores, memory: createCacheMemory(description.length, cacheBudget(settings)) },
      collection: collectionFor(this.loaderPlan, reader),
      cropIndexes: new Map(images.map(({ input }) => [input.name, createCropIndexes(remembered, images.length)])),
      collate,
      totals: this.meter.totals,
      trace: options.onSpans !== undefined,
      recordCrops: options.recordCrops ?? false,
    }
    let device: DeviceCollator | undefined
    if (collate.device === 'webgpu')
      device = await (options.openDevice ?? openDawn)(
        planMemory(this.current.settings, this.sizes(this.current.schedule)).slots,
      )
    const factory = new BatchFactory(setup, this.current.settings, reader, this.meter, options, device, mixer)
    const cache = setup.cache && new SampleCache(setup.cache.memory)
    const read = fields.flatMap(({ input }) => (input.isMade ? [] : input.name))
    const ahead = description.catalogs?.length
      ? new (await import('./ahead/read-ahead.js')).ReadAhead(
          { description, fields: read, refetch: options.refetch },
          cache,
        )
      : undefined
    const collection = setup.collection && new Collection(setup.collection)
    collection?.hold()
    this.parts = { reader, factory, queue: new PrefetchQueue(factory, ahead), cache, collection, ahead }
    this.configure(this.current.settings, this.current.schedule)
  }
}
