import { batchesAsList } from '../../collate/collate.js'
import { missingValue } from '../../collate/scalar.js'
import { openReader, type SampleReader } from '../../dataset/description.js'
import { Encoded, type Value } from '../../dataset/sample.js'
import { copyOf } from '../../runtime/memory.js'
import { kernelInput } from '../../ops/kernels/memory.js'
import { asPicture } from '../../ops/pipeline/given.js'
import type { Working } from '../../ops/pipeline/op.js'
import { Picture } from '../../ops/picture/picture.js'
import { SampleContext } from '../../ops/pipeline/context.js'
import { FieldPipeline } from '../../ops/pipeline/pipeline.js'
import { cropOf } from '../../ops/pipeline/trail.js'
import { BulkField } from '../batch/bulk-field.js'
import type { FieldLayout } from '../plan/layout.js'
import { isPacked, pack, type Packable } from '../memory/packing.js'
import type { Report, SamplesWork, Tally, WorkerSetup } from './protocol.js'
import { NestedBudget } from '../memory/nested-budget.js'
import { writeRegion } from '../memory/region.js'
import { rowEncoder } from '../batch/row-bytes.js'
import { sampleError } from './sample-error.js'
import { FieldDecoder } from '../decode/field-decoder.js'
import { bytesOf, SampleSource } from './sample-source.js'
import { putInArena, type Slot } from '../memory/slot.js'
import type { Stopwatch } from './stopwatch.js'

/** Bulk rows go in runs of about this size, since sharing out less costs more in messages than it saves. */
const BULK_RUN_BYTES = 2 ** 20
/** A run is built in steps that stay in a core's own cache. */
const BULK_STEP_BYTES = 2 ** 18

interface SingleField {
  field: number
  layout: FieldLayout
  decoder: FieldDecoder
  pipeline: FieldPipeline
  /** False for a field that is read only for the sake of others. */
  isLoaded: boolean
  encodeRow?: (value: Value) => Uint8Array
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
    private readonly reader: SampleReader,
    private readonly watch: Stopwatch,
    private readonly bulk: BulkField[],
    private readonly singles: SingleField[],
  ) {
    const bulkBytes = bulk.reduce((sum, { rowBytes }) => sum + rowBytes, 1)
    this.runLength = singles.length > 0 ? 1 : Math.ceil(BULK_RUN_BYTES / bulkBytes)
    this.source = new SampleSource(
      setup,
      reader,
      singles.map(({ layout }) => layout.input.name),
    )
    this.context = new SampleContext(setup.seed)
  }

  static async create(setup: WorkerSetup, watch: Stopwatch): Promise<SampleBuilder> {
    const reader = await openReader(setup.description)
    const bulk: BulkField[] = []
    const singles: SingleField[] = []
    for (const [field, layout] of setup.fields.entries()) {
      const { route, input } = layout
      const needsTrail =
        (setup.recordCrops && input.kind === 'image') ||
        setup.fields.some(({ follows, apartFrom }) => (follows ?? apartFrom) === input.name)
      const gathered = needsTrail ? undefined : BulkField.for(layout, field, reader)
      const encodeRow = route.kind === 'rows' ? rowEncoder(input.name, route) : undefined
      const decoder = new FieldDecoder(input, setup.decode, setup.soundChecksums.get(input.name))
      const isLoaded = setup.names.includes(input.name)
      if (gathered) bulk.push(gathered)
      else singles.push({ field, layout, encodeRow, decoder, isLoaded, pipeline: await FieldPipeline.create(layout) })
    }
    return new SampleBuilder(setup, reader, watch, bulk, singles)
  }

  /** Builds `count` samples from `position`. A sample's failure goes into the report. */
  async build(work: SamplesWork, position: number, count: number, slot: Slot, report: Report): Promise<void> {
    const { watch, source } = this
    const index = work.indices[position]
    let current: string | undefined
    watch.start(report, position, index, 'read')
    try {
      for (const bulk of this.bulk) {
        const step = Math.ceil(BULK_STEP_BYTES / bulk.rowBytes)
        for (let from = position; from < position + count; from += step) {
          watch.enter(bulk.stage)
          const rows = bulk.gather(work.indices.subarray(from, Math.min(from + step, position + count)))
          watch.enter('collate')
          writeRegion(slot.rows[bulk.field]!, from * bulk.rowBytes, rows)
        }
      }
      if (this.singles.length === 0) return
      watch.enter('read')
      const reading = source.read(index, report.tally)
      let sample = reading instanceof Promise ? await reading : reading
      source.countRead(sample, report.tally)
      const { wanted } = source
      if (wanted === 'decoded') {
        const decoded = this.singles.map(({ layout, decoder }) => {
          current = layout.input.name
          return [current, this.decodeWhole(decoder, sample[current], report.tally)] as const
        })
        sample = Object.fromEntries(decoded)
      }
      if (wanted) source.keep(index, sample)
      this.context.begin(work.epoch, index, work.repeats?.[position] ?? 0)
      this.context.sample = sample
      for (const single of this.singles) {
        current = single.layout.input.name
        const running = this.transform(single, sample[current], report.tally, (result) =>
          this.deliver(single, result, position, slot, report),
        )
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

  private decodeWhole(decoder: FieldDecoder, raw: Packable, tally: Tally, into?: typeof kernelInput): Working {
    if (!(raw instanceof Encoded)) return (raw ?? null) as Working
    this.watch.enter('decode')
    const decoded = decoder.decode(raw, into)
    this.source.countDecoded(raw, bytesOf(decoded), tally)
    return decoded
  }

  /** Where it can, it plans the ops on the header's size, and decodes only the region that they show. */
  private transform(
    { decoder, pipeline }: SingleField,
    raw: Packable,
    tally: Tally,
    finish: (result: Working) => void,
  ): void | Promise<void> {
    const { watch, context } = this
    if (raw instanceof Encoded) {
      watch.enter('decode')
      const size = decoder.sizeOf(raw)
      if (size) {
        watch.enter('transform')
        const planned = pipeline.planOn(size, context)
        watch.enter('decode')
        const picture = decoder.decodeRegion(raw, context.index, size, planned.region, kernelInput)
        this.source.countDecoded(raw, size.width * size.height * picture.channels, tally)
        watch.enter('transform')
        return pipeline.runPlanned(picture, planned, context, finish)
      }
    }
    const value = this.decodeWhole(decoder, raw, tally, kernelInput)
    watch.enter('transform')
    return pipeline.run(value, context, finish)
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
    const mayBeMissing = listed || layout.output.opaque || this.setup.collatorPath
    if (value === null && !mayBeMissing) throw missingValue(name)
    if (listed) this.nested.add(value, report)
    // A list reaches the caller as it is, so tensors within it must not lie in the slot.
    const packed = pack(value, listed ? copyOf : (bytes) => putInArena(slot, bytes))
    if (layout.tracksPadding && isPacked(packed, 'tensor')) packed.realShape = this.context.realShape
    report.values.push({ position, field, value: packed })
  }
}
