import type { DeviceCollator, DeviceOpener } from '../collate/device.js'
import type { Settings } from '../config/schema.js'
import { openReader, type SampleReader } from '../dataset/description.js'
import { memoryLimit } from '../runtime/memory.js'
import { reclaimShared } from '../runtime/reclaim.js'
import { isFixedShape, leastBytes } from '../tensor/shape.js'
import { BatchFactory } from './batch/batch-factory.js'
import { BatchMixer } from './batch/batch-mixer.js'
import { withClassesCounted } from './plan/count-classes.js'
import { createSoundChecksums } from './decode/crop-decoder.js'
import { measureSamples } from './plan/measure-samples.js'
import { cacheBudget, checkMemory, planMemory, type Sizes } from './memory/budget.js'
import { Meter } from './meter.js'
import { PrefetchQueue } from './batch/prefetch-queue.js'
import type { WorkerSetup } from './workers/protocol.js'
import type { LoaderPlan } from './plan/loader-plan.js'
import { createCacheMemory, SampleCache } from './memory/sample-cache.js'
import type { Schedule } from './plan/schedule.js'
import type { HostOptions, LoaderMetrics } from './types.js'

const openDawn: DeviceOpener = async (expectedBytes) =>
  (await import('../collate/webgpu/dawn.js')).openDawn(expectedBytes)

interface Parts {
  reader: SampleReader
  factory: BatchFactory
  queue: PrefetchQueue
  cache?: SampleCache
}

/** Owns what a loader must give back: threads, slots, the cache, open files and the device. */
export class Resources {
  readonly meter = new Meter()
  private parts?: Parts
  private preparing?: Promise<void>
  private current!: { settings: Settings; schedule: Schedule }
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

  key(index: number): string {
    return this.parts!.reader.key(index)
  }

  prepare(): Promise<void> {
    return (this.preparing ??= this.assemble())
  }

  configure(settings: Settings, schedule: Schedule): void {
    this.current = { settings, schedule }
    if (!this.parts || this.closed.signal.aborted) return
    this.factory.slots.configure(Math.min(settings.batchSize, schedule.samples()), settings.prefetch + 2)
    this.shareMemory()
    this.factory.workers.resize(settings.workers)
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
    await this.factory.workers.stop()
    this.configure(this.current.settings, this.current.schedule)
  }

  async close(): Promise<void> {
    this.closed.abort()
    this.clear()
    await this.preparing?.catch(() => undefined)
    await this.rest()
    await this.parts?.factory.device?.close()
    reclaimShared(this.parts?.cache?.free() ?? 0)
  }

  sizes(schedule: Schedule): Sizes {
    const { reads, bytesRead, bytesDecoded, processed } = this.meter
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
    const { openedAt, samples, batches, processed, stageMs, bytesRead, consumerWaitMs, cacheHits, reads } = this.meter
    const { queue, factory, cache } = this.parts ?? {}
    return {
      elapsedMs: performance.now() - openedAt,
      samples,
      batches,
      processed,
      stageMs: { ...stageMs },
      bytesRead,
      consumerWaitMs,
      queueDepth: queue?.ready ?? 0,
      inFlight: queue?.inFlight ?? 0,
      slotBytes: factory?.slots.bytes ?? 0,
      cache: {
        hits: cacheHits,
        misses: cache ? reads : 0,
        bytes: cache?.bytes ?? 0,
        samples: cache?.samples ?? 0,
        budget: cacheBudget(this.current.settings),
      },
      workerRestarts: factory?.workers.restarts ?? 0,
      startingWorkers: factory?.workers.starting ?? 0,
      device: factory?.device?.metrics(),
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
    const { sampler, decode, seed, collate, cache: stores } = settings
    const work = { signal: this.closed.signal, onProgress: options.onProgress }
    population.measures = await measureSamples(sampler, { description, kept: population.kept, decode }, work)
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
        stores === 'none'
          ? undefined
          : { stores, memory: createCacheMemory(description.length, cacheBudget(settings)) },
      soundChecksums: new Map(images.map(({ input }) => [input.name, createSoundChecksums(remembered)])),
      collatorPath: collate.path,
      trace: options.onSpans !== undefined,
      recordCrops: options.recordCrops ?? false,
    }
    let device: DeviceCollator | undefined
    if (collate.device === 'webgpu')
      device = await (options.openDevice ?? openDawn)(planMemory(settings, this.sizes(this.current.schedule)).slots)
    const factory = new BatchFactory(setup, settings, reader, this.meter, options, device, mixer)
    this.parts = {
      reader,
      factory,
      queue: new PrefetchQueue(factory),
      cache: setup.cache && new SampleCache(setup.cache.memory),
    }
    this.configure(this.current.settings, this.current.schedule)
  }
}
