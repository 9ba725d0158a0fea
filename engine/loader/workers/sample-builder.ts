import { batchesAsList } from '../../collate/collate.js'
import { missingValue } from '../../collate/scalar.js'
import { openReader, type SampleReader } from '../../dataset/description.js'
import type { Value } from '../../dataset/sample.js'
import { copyOf } from '../../runtime/memory.js'
import { asPicture } from '../../ops/pipeline/given.js'
import type { Working } from '../../ops/pipeline/op.js'
import { Picture } from '../../ops/picture/picture.js'
import { FieldPipeline, SampleContext } from '../../ops/pipeline/pipeline.js'
import { cropOf } from '../../ops/pipeline/trail.js'
import { BulkField } from '../batch/bulk-field.js'
import type { FieldLayout } from '../plan/layout.js'
import { isPacked, pack } from '../memory/packing.js'
import type { Report, SamplesWork, WorkerSetup } from './protocol.js'
import { writeRegion } from '../memory/region.js'
import { rowEncoder } from '../batch/row-bytes.js'
import { sampleError } from './sample-error.js'
import { SampleSource } from '../decode/sample-source.js'
import { putInArena, type Slot } from '../memory/slot.js'
import type { Stopwatch } from './stopwatch.js'

/** Bulk rows go in runs of about this size, since sharing out less costs more in messages than it saves. */
const BULK_RUN_BYTES = 2 ** 20
/** A run is built in steps that stay in a core's own cache. */
const BULK_STEP_BYTES = 2 ** 18

interface SingleField {
  field: number
  layout: FieldLayout
  pipeline: FieldPipeline
  encodeRow?: (value: Value) => Uint8Array
}

/** Reads, decodes and transforms samples, and writes them into a slot. Each worker has one. */
export class SampleBuilder {
  /** How many samples to claim at once. */
  readonly runLength: number
  private readonly source: SampleSource
  private readonly context: SampleContext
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
      watch,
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
      if (gathered) bulk.push(gathered)
      else singles.push({ field, layout, encodeRow, pipeline: await FieldPipeline.create(layout) })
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
      const sample = source.keep(reading instanceof Promise ? await reading : reading, report.tally)
      this.context.begin(work.epoch, index, work.repeats?.[position] ?? 0)
      for (const single of this.singles) {
        current = single.layout.input.name
        const value = source.decode(current, sample[current], report.tally, 'use')
        const running = single.pipeline.run(value, this.context, (result) =>
          this.deliver(single, result, position, slot, report),
        )
        if (running) await running
      }
    } catch (thrown) {
      const { error, field } = source.decodeFailure ?? { error: thrown, field: current }
      // An op may fail while it plans, before the decoding that it would have set off.
      const stage = watch.stage === 'decode' && !source.decodeFailure ? 'transform' : watch.stage
      report.failures.push({ position, error: sampleError(error, this.reader, index, stage, field).toJSON() })
    } finally {
      watch.stop()
    }
  }

  close(): void {
    this.closed = true
    this.reader.close?.()
  }

  private deliver(
    { field, layout, encodeRow }: SingleField,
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
    // A list reaches the caller as it is, so tensors within it must not lie in the slot.
    const packed = pack(value, listed ? copyOf : (bytes) => putInArena(slot, bytes))
    if (layout.tracksPadding && isPacked(packed, 'tensor')) packed.realShape = this.context.realShape
    report.values.push({ position, field, value: packed })
  }
}
