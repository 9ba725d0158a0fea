import { batchesAsList, joinFields } from '../../collate/collate.js'
import type { DeviceCollator } from '../../collate/device.js'
import { NumberTypes } from '../../collate/number-types.js'
import type { SampleReader } from '../../dataset/description.js'
import { abortedError, BatchscopeError, isSampleFault, reviveError, type SerialisedError } from '../../errors/errors.js'
import { DeviceAssembler } from './assemble-on-device.js'
import { collatesInWorker, FieldAssembler, fieldsInOrder, Harvest, indexTensor } from './assemble.js'
import type { BatchMixer } from './batch-mixer.js'
import type { Meter } from '../meter.js'
import { unpackCollated, type Values } from './collated.js'
import { copyLargeOut } from './copy-out.js'
import { FreshRows } from '../memory/fresh-rows.js'
import type { CollateWork, Job, Report, SamplesWork, WorkerSetup } from '../workers/protocol.js'
import { nameSample } from '../workers/sample-error.js'
import { SlotPool } from '../memory/slot-pool.js'
import type { Slot } from '../memory/slot.js'
import type { HostOptions, LentBatch, RunningSettings, SkippedSample } from '../types.js'
import { WorkerPool, type Outcome, type Run } from '../workers/worker-pool.js'

/** Bounds the retries of a batch in which a different sample fails each time. */
const MOST_FAULTS = 16

export type BuiltBatch = Pick<LentBatch, 'size' | 'values' | 'crops' | 'sounds' | 'tokens' | 'skipped' | 'release'>

export interface Order {
  result: Promise<BuiltBatch>
  /** The slot comes back by itself, whether or not the batch was finished. */
  cancel(): void
}

interface Progress {
  cancelled: boolean
  run?: Run
  /** Settles once the batches ordered before it have. */
  earlier?: Promise<unknown>
}

class WorkerFault extends Error {
  constructor(
    readonly outcome: Extract<Outcome, { kind: 'fault' }>,
    readonly work: Job['work'],
  ) {
    super(outcome.reason)
  }
}

/** Builds single batches on request: takes a slot, has the workers fill it, and one of them collate what they left loose. */
export class BatchFactory {
  readonly workers: WorkerPool
  readonly slots: SlotPool
  onReport?: () => void
  private readonly onDevice?: DeviceAssembler
  /** Only where the user's code gives values, whose dtypes no field declares. */
  private readonly numberTypes?: NumberTypes
  private readonly inOrder: ReturnType<typeof fieldsInOrder>
  private readonly inWorker: Set<number>
  private readonly keepsBatches: boolean
  private ordered?: Promise<unknown>

  constructor(
    private readonly setup: WorkerSetup,
    private readonly settings: RunningSettings,
    private readonly reader: SampleReader,
    private readonly meter: Meter,
    options: HostOptions,
    readonly device?: DeviceCollator,
    private readonly mixer?: BatchMixer,
  ) {
    this.workers = new WorkerPool(setup, settings.timeoutMs, options.threads, ({ spans }, worker) => {
      if (spans) options.onSpans?.(worker, spans)
      this.onReport?.()
    })
    this.inOrder = fieldsInOrder(setup)
    this.inWorker = new Set(
      this.inOrder.flatMap(([field, layout]) => (collatesInWorker(layout, setup.collate) ? field : [])),
    )
    this.keepsBatches = options.keepsBatches ?? false
    const rowBytes = setup.fields.map(({ route }) => (route.kind === 'rows' ? route.rowBytes : null))
    this.slots = new SlotPool({
      rowBytes,
      fresh: options.keepsBatches ? FreshRows.for(rowBytes, settings.workers) : undefined,
      rowRing: options.ring,
      arenaRing: device?.ring,
      onDrop: (slot) => this.workers.forget(slot),
    })
    this.onDevice = device && new DeviceAssembler(device, settings.collate)
    if (
      setup.collate.path ||
      setup.fields.some(({ output }) => output.opaque || (output.dtype === null && !batchesAsList(output)))
    )
      this.numberTypes = new NumberTypes()
  }

  /** `arrived` holds the batch back until its data has come from a server. */
  order(work: SamplesWork, urgent = false, arrived?: Promise<void>): Order {
    const progress: Progress = { cancelled: false, earlier: this.numberTypes?.isEmpty ? this.ordered : undefined }
    if (arrived) this.workers.start()
    const result = arrived ? this.buildAfter(arrived, work, urgent, progress) : this.build(work, urgent, progress)
    // An error is raised when its batch's turn comes, which may be never.
    result.catch(() => undefined)
    // The first batch ordered sets the dtypes, and not whichever is finished first.
    if (this.numberTypes?.isEmpty) this.ordered = Promise.allSettled([this.ordered, result]).then(() => undefined)
    const cancel = (): void => {
      progress.cancelled = true
      progress.run?.cancel()
      result.then(({ release }) => release()).catch(() => undefined)
    }
    return { result, cancel }
  }

  private async buildAfter(
    arrived: Promise<void>,
    work: SamplesWork,
    urgent: boolean,
    progress: Progress,
  ): Promise<BuiltBatch> {
    await this.meter.network.during('held', arrived)
    if (progress.cancelled) throw abortedError()
    return this.meter.network.during('building', this.build(work, urgent, progress))
  }

  private async build(work: SamplesWork, urgent: boolean, progress: Progress): Promise<BuiltBatch> {
    const suspects = new Set<string>()
    for (;;) {
      const slot = this.slots.take(work.indices.length)
      let released = false
      const release = (): void => {
        if (!released) this.slots.give(slot, work.indices.length)
        released = true
      }
      try {
        const reports = await this.run(slot, work, urgent, progress)
        this.meter.processed += work.indices.length
        return await this.finish(work, slot, reports, progress, release)
      } catch (error) {
        if (!(error instanceof WorkerFault)) {
          release()
          throw error
        }
        this.slots.retire(slot)
        if (error.outcome.position < 0) continue
        const suspect = `${error.work.kind} ${error.outcome.position}`
        if (progress.cancelled || suspects.has(suspect) || suspects.size === MOST_FAULTS) throw this.faultError(error)
        suspects.add(suspect)
      }
    }
  }

  private async run(slot: Slot, work: Job['work'], urgent: boolean, progress: Progress): Promise<Report[]> {
    if (progress.cancelled) throw abortedError()
    const outcome = await (progress.run = this.workers.run(slot, work, urgent)).outcome
    if (outcome.kind === 'fault') throw new WorkerFault(outcome, work)
    if (outcome.kind === 'broken') throw outcome.error
    if (outcome.kind === 'cancelled' || progress.cancelled) throw abortedError()
    return outcome.reports
  }

  private faultError({ outcome: { position, stage, reason }, work }: WorkerFault): BatchscopeError {
    const index = work.indices[position]
    const sample = (work.kind === 'samples' ? '' : 'the batch that starts with ') + nameSample(this.reader, index)
    return new BatchscopeError(
      'WORKER_FAILED',
      `A worker ${reason} in the ${stage} stage of ${sample}, after one retry.\n` +
        'Check the module that handles it. If it stalled, check the drive or raise "timeoutMs".',
      { index, stage, key: this.reader.key(index) },
    )
  }

  private async finish(
    work: SamplesWork,
    slot: Slot,
    reports: Report[],
    progress: Progress,
    release: () => void,
  ): Promise<BuiltBatch> {
    const failures = reports.flatMap((report) => report.failures).sort((a, b) => a.position - b.position)
    const fatal = failures.find(({ error }) => !isSampleFault(error))
    if (fatal) throw reviveError(fatal.error)
    const skipped = failures.map(({ error }) => this.skipOrThrow(error, work.epoch))
    if (failures.length === work.indices.length) throw nothingReadable(failures[0].error)
    const failed = new Set(failures.map(({ position }) => position))
    const survivors = failed.size > 0 ? [...work.indices.keys()].filter((position) => !failed.has(position)) : undefined
    const indices = survivors ? Uint32Array.from(survivors, (position) => work.indices[position]) : work.indices
    const harvest = new Harvest(slot, reports, survivors, indices)

    const { crops, sounds, tokens } = this.setup.recordCrops ? notesOf(harvest, this.setup) : NO_NOTES
    const sample = (position: number): string => nameSample(this.reader, indices[position])
    const collated = this.inWorker.size > 0 ? await this.collateInWorker(harvest, work, reports, progress) : undefined
    let values = this.setup.collate.path ? collated!.get(0)! : await this.collate(harvest, work, sample, collated)
    if (this.numberTypes) {
      await progress.earlier
      values = this.numberTypes.steady(values)
    }
    if (this.mixer) {
      const { mixed, job } = this.mixer.prepare(values, work, harvest, sample)
      if (job.strips.length > 0) await this.run(slot, job, true, progress)
      values = mixed
    }
    if (this.keepsBatches) {
      values = await copyLargeOut(values, async (sources) => {
        const [{ copies }] = await this.run(slot, { kind: 'copy', indices, sources }, true, progress)
        return copies!
      })
    }
    values.__index__ = indexTensor(indices)
    return { size: indices.length, values, crops, sounds, tokens, skipped, release }
  }

  private skipOrThrow(error: SerialisedError, epoch: number): SkippedSample {
    if (this.settings.onError === 'fail') throw reviveError(error)
    const { index, key, stage } = error.details as Required<SerialisedError['details']>
    return { epoch, index, key, stage, code: error.code, message: error.message }
  }

  private async collate(
    harvest: Harvest,
    { rows }: SamplesWork,
    sample: (position: number) => string,
    collated?: Map<number, Values>,
  ): Promise<Values> {
    const started = performance.now()
    const assembler = new FieldAssembler(this.setup, harvest, rows, sample)
    const parts: Values[] = []
    for (const [field, layout] of this.inOrder) {
      const origin = { field: layout.input.name, sample }
      const fromDevice = this.onDevice && (await this.onDevice.assemble(harvest, field, layout, origin))
      parts.push(fromDevice ?? collated?.get(field) ?? assembler.assemble(field))
    }
    this.meter.collateMs += performance.now() - started
    return joinFields(parts)
  }

  /** By field. A collator module's whole batch stands as the first. */
  private async collateInWorker(
    { slot, indices, survivors }: Harvest,
    { epoch, rows }: SamplesWork,
    reports: Report[],
    progress: Progress,
  ): Promise<Map<number, Values>> {
    // Workers cannot mix in memory that they have handed over.
    const output = !this.keepsBatches || this.mixer ? this.slots.outputOf(slot) : undefined
    const values = reports.flatMap((report) => report.values.filter(({ field }) => this.inWorker.has(field)))
    const work: CollateWork = { kind: 'collate', epoch, indices, survivors, rows, values, output }
    const [{ failures, collated }] = await this.run(slot, work, true, progress)
    if (!collated) throw reviveError(failures[0].error)
    this.slots.noteOutput(collated.outputBytes)
    return new Map(Array.from(collated.parts, ([field, entries]) => [field, unpackCollated(entries, output)]))
  }
}

type Notes = Pick<BuiltBatch, 'crops' | 'sounds' | 'tokens'>

const NO_NOTES: Notes = { crops: {}, sounds: {}, tokens: {} }

function notesOf(harvest: Harvest, { fields }: WorkerSetup): Notes {
  const crops = fields.flatMap(({ input }, field) =>
    input.kind === 'image' ? [[input.name, harvest.crops(field)] as const] : [],
  )
  const tokens = fields.flatMap(({ input, output, route }, field) =>
    output.tokens && route.kind === 'loose' ? [[input.name, harvest.tokens(field)] as const] : [],
  )
  const sounds = fields.flatMap(({ output }, field) => {
    if (!output.sampleRate || output.opaque) return []
    return [[output.name, { field: output, heard: output.spectrogram && harvest.sounds(field) }] as const]
  })
  return { crops: Object.fromEntries(crops), sounds: Object.fromEntries(sounds), tokens: Object.fromEntries(tokens) }
}

function nothingReadable({ code, message, details }: SerialisedError): BatchscopeError {
  const [cause] = message.split('\n')
  return new BatchscopeError(
    code,
    `No sample in a batch could be loaded, and leaving the batch out would change this rank's number of steps. ${cause}\n` +
      'Fix or exclude the samples: a health check lists them.',
    details,
  )
}
