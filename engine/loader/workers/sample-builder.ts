import { batchesAsList } from '../../collate/collate.js'
import { missingValue } from '../../collate/scalar.js'
import { spelledAs } from '../../dataset/as-written.js'
import { openReader, type SampleReader } from '../../dataset/description.js'
import { Encoded, type Field, type Value } from '../../dataset/sample.js'
import { isAudioFile } from '../../media/decode.js'
import { copyOf } from '../../runtime/memory.js'
import { asPicture } from '../../ops/pipeline/given.js'
import type { Working } from '../../ops/pipeline/op.js'
import { Picture } from '../../ops/picture/picture.js'
import { SampleContext } from '../../ops/pipeline/context.js'
import { FieldPipeline } from '../../ops/pipeline/pipeline.js'
import { cropOf } from '../../ops/pipeline/trail.js'
import { BulkField } from '../batch/bulk-field.js'
import type { FieldLayout } from '../plan/layout.js'
import { isPacked, pack, type Packable } from '../memory/packing.js'
import type { Report, SamplesWork, WorkerSetup } from './protocol.js'
import { NestedBudget } from '../memory/nested-budget.js'
import type { SharedCache } from '../memory/shared-cache.js'
import { writeRegion } from '../memory/region.js'
import { rowEncoder } from '../batch/row-bytes.js'
import { sampleError } from './sample-error.js'
import { FieldDecoder, type Decoded, type MediaSource } from '../decode/field-decoder.js'
import { checkPlacement } from '../decode/placement.js'
import { SampleSource } from './sample-source.js'
import { putInArena, type Slot } from '../memory/slot.js'
import type { Stopwatch } from './stopwatch.js'

/** Bulk rows go in runs of about this size, since sharing out less costs more in messages than it saves. */
const BULK_RUN_BYTES = 2 ** 20

interface SingleField {
  field: number
  layout: FieldLayout
  decoder: FieldDecoder
  /** The decoder, or the shared cache in front of it. */
  media: MediaSource
  pipeline: FieldPipeline
  /** False for a field that is read only for the sake of others. */
  isLoaded: boolean
  encodeRow?: (value: Value) => Uint8Array
  /** For boxes, masks and keypoints: their image, if it is read. */
  placedOn?: Field
}

/** Reads, decodes and transforms samples, and writes them into a slot. Each worker has one. */
export class SampleBuilder {
  /** How many samples to claim at once. */
  readonly runLength: number
  private readonly source: SampleSource
  private readonly context: SampleContext
  private readonly nested = new NestedBudget()
  private closed = false

  private constructor(
    private readonly setup: WorkerSetup,
    readonly reader: SampleReader,
    private readonly watch: Stopwatch,
    private readonly bulk: BulkField[],
    private readonly singles: SingleField[],
    shared: [name: string, SharedCache][],
  ) {
    const bulkBytes = bulk.reduce((sum, { rowBytes }) => sum + rowBytes, 1)
    this.runLength = singles.length > 0 ? 1 : Math.ceil(BULK_RUN_BYTES / bulkBytes)
    this.source = new SampleSource(
      setup,
      reader,
      singles.flatMap(({ layout: { input } }) => (input.isMade ? [] : input.name)),
      shared,
    )
    this.context = new SampleContext(setup.seed)
  }

  static async create(setup: WorkerSetup, watch: Stopwatch): Promise<SampleBuilder> {
    const reader = await openReader(setup.description)
    const { collection } = setup
    const sharing = collection && (await import('../memory/shared-cache.js'))
    const bulk: BulkField[] = []
    const singles: SingleField[] = []
    const shared: [string, SharedCache][] = []
    for (const [field, layout] of setup.fields.entries()) {
      const { route, input } = layout
      const needsTrail =
        (setup.recordCrops && input.kind === 'image') ||
        setup.fields.some(({ follows, apartFrom }) => (follows ?? apartFrom) === input.name)
      const isColumn = setup.fields.some((other) => other.input.columns?.some(({ name }) => name === input.name))
      const gathered = needsTrail || isColumn ? undefined : BulkField.for(layout, field, reader)
      if (gathered) {
        bulk.push(gathered)
        continue
      }
      const encodeRow = route.kind === 'rows' ? rowEncoder(input.name, route) : undefined
      const decoder = new FieldDecoder(layout, setup.decode, setup.cropIndexes.get(input.name))
      const isMedia = input.kind === 'image' || input.kind === 'audio'
      const cache =
        collection && sharing && isMedia
          ? new sharing.SharedCache(collection, reader, decoder, setup.decode)
          : undefined
      if (cache) shared.push([input.name, cache])
      const isLoaded = setup.names.includes(input.name)
      const placed = ['boxes', 'masks', 'keypoints'].includes(input.objects?.holds ?? '')
      const placedOn = setup.fields.find((other) => placed && other.input.name === input.objects!.of)?.input
      const pipeline = await FieldPipeline.create(layout)
      singles.push({ field, layout, encodeRow, decoder, media: cache ?? decoder, pipeline, isLoaded, placedOn })
    }
    return new SampleBuilder(setup, reader, watch, bulk, singles, shared)
  }

  /** Builds `count` samples from `position`. A sample's failure goes into the report. */
  async build(work: SamplesWork, position: number, count: number, slot: Slot, report: Report): Promise<void> {
    const { watch, source } = this
    const index = work.indices[position]
    let current: string | undefined
    watch.start(report, position, index, 'read')
    try {
      for (const bulk of this.bulk) {
        watch.enter(bulk.stage)
        const rows = bulk.gather(work.indices.subarray(position, position + count))
        watch.enter('collate')
        writeRegion(slot.rows[bulk.field]!, position * bulk.rowBytes, rows)
      }
      if (this.singles.length === 0) return
      watch.enter('read')
      const reading = source.read(index, watch.tally)
      let sample = reading instanceof Promise ? await reading : reading
      source.countRead(sample, watch.tally)
      for (const { layout, placedOn } of this.singles)
        if (placedOn) checkPlacement(layout.input, placedOn, sample, this.setup.decode)
      const { wanted } = source
      if (wanted === 'decoded') {
        const decoded: [string, Working][] = []
        for (const { layout, decoder } of this.singles) {
          current = layout.input.name
          const raw = sample[current]
          if (raw instanceof Encoded) {
            watch.enter('decode')
            const whole = isAudioFile(raw) ? await decoder.clip(raw) : decoder.wholeImage(raw)
            decoded.push([current, this.counted(raw, whole)])
          } else decoded.push([current, (raw ?? null) as Working])
        }
        sample = spelledAs(sample, Object.fromEntries(decoded))
      }
      if (wanted) source.keep(index, sample)
      this.context.begin(work.epoch, index, work.repeats?.[position] ?? 0)
      this.context.sample = sample
      for (const single of this.singles) {
        current = single.layout.input.name
        const raw = sample[current]
        const value = isAudioFile(raw) ? await this.decodeClip(single.media, raw) : raw
        const running = this.transform(single, value, (result) => this.deliver(single, result, position, slot, report))
        if (running) await running
      }
    } catch (thrown) {
      report.failures.push({ position, error: sampleError(thrown, this.reader, index, watch.stage, current).toJSON() })
    } finally {
      watch.stop()
    }
  }

  close(): void {
    this.closed = true
    this.reader.close?.()
  }

  private counted(file: Encoded, decoded: Decoded): Working {
    this.source.countDecoded(file, decoded, this.watch.tally)
    return decoded.value
  }

  private async decodeClip(media: MediaSource, file: Encoded): Promise<Working> {
    this.watch.enter('decode')
    return this.counted(file, await media.clip(file))
  }

  /** Where it can, it plans the ops on an image's size, and takes only the region that they show. */
  private transform(
    { media, pipeline }: SingleField,
    raw: Packable,
    finish: (result: Working) => void,
  ): void | Promise<void> {
    const { watch, context } = this
    if (!(raw instanceof Encoded)) {
      watch.enter('transform')
      return pipeline.run((raw ?? null) as Working, context, finish)
    }
    watch.enter('decode')
    const decoded = media.image(raw, context.index, (size) => {
      watch.enter('transform')
      const planned = pipeline.planOn(size, context)
      watch.enter('decode')
      return planned
    })
    const value = this.counted(raw, decoded)
    watch.enter('transform')
    return decoded.planned
      ? pipeline.runPlanned(value as Picture, decoded.planned, context, finish)
      : pipeline.run(value, context, finish)
  }

  private deliver(
    { field, layout, encodeRow, isLoaded }: SingleField,
    result: Working,
    position: number,
    slot: Slot,
    report: Report,
  ): void {
    // In the calling thread an op can finish after the loader has closed, when the slot is no longer ours.
    if (this.closed) return
    const { name } = layout.input
    if (this.setup.recordCrops && layout.input.kind === 'image') {
      report.crops.push({ position, field, crop: cropOf(this.context.trails.get(name)) })
    }
    if (this.setup.recordCrops && layout.output.spectrogram) {
      const { sound, start } = this.context.heard!
      report.sounds.push({ position, field, sound: pack(sound, copyOf), start })
    }
    if (!isLoaded) return
    const value =
      layout.route.kind === 'image' ? asPicture(result).windowed() : result instanceof Picture ? result.lend() : result
    this.watch.enter('collate')
    if (encodeRow) {
      const bytes = encodeRow(value as Value)
      writeRegion(slot.rows[field]!, position * bytes.length, bytes)
      return
    }
    const listed = batchesAsList(layout.output)
    const mayBeMissing = listed || layout.output.opaque || this.setup.collate.path
    if (value === null && !mayBeMissing) throw missingValue(name)
    if (listed) this.nested.add(value, report)
    // A list reaches the caller as it is, so tensors within it must not lie in the slot.
    const packed = pack(value, listed ? copyOf : (bytes) => putInArena(slot, bytes))
    if (layout.tracksPadding && isPacked(packed, 'tensor')) packed.realShape = this.context.realShape
    report.values.push({ position, field, value: packed, tokens: this.context.tokens })
  }
}
