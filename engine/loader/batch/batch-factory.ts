import { batchesAsList, joinFields } from '../../collate/collate.js'
import type { DeviceCollator } from '../../collate/device.js'
import { NumberTypes } from '../../collate/number-types.js'
import type { Settings } from '../../config/schema.js'
import type { SampleReader } from '../../dataset/description.js'
import { abortedError, BatchscopeError, isSampleFault, reviveError, type SerialisedError } from '../../errors/errors.js'
import { DeviceAssembler } from './assemble-on-device.js'
import { assembleField, Harvest, indexTensor, type Values } from './assemble.js'
import type { BatchMixer } from './batch-mixer.js'
import type { Meter } from '../meter.js'
import type { Packed } from '../memory/packing.js'
import type { Job, Report, SamplesWork, WorkerSetup } from '../workers/protocol.js'
import { nameSample } from '../workers/sample-error.js'
import { SlotPool } from '../memory/slot-pool.js'
import type { Slot } from '../memory/slot.js'
import type { HostOptions, LentBatch, SkippedSample } from '../types.js'
import { WorkerPool, type Outcome, type Run } from '../workers/worker-pool.js'

/** Bounds the retries of a batch in which a different sample fails each time. */
const MOST_FAULTS = 16

export type BuiltBatch = Pick<LentBatch, 'size' | 'values' | 'crops' | 'skipped' | 'release'>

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

/** Builds single batches on request: takes a slot, has the workers fill it, and collates what they left loose. */
export class BatchFactory {
  readonly workers: WorkerPool
  readonly slots: SlotPool
  /** Called when a worker has done its share of a batch. */
  onShareDone?: () => void
  private readonly onDevice?: DeviceAssembler
  /** Only where the user's code gives values, whose dtypes no field declares. */
  private readonly numberTypes?: NumberTypes
  private ordered?: Promise<unknown>

  constructor(
    private readonly setup: WorkerSetup,
    private readonly settings: Settings,
    private readonly reader: SampleReader,
    private readonly meter: Meter,
    options: HostOptions,
    readonly device?: DeviceCollator,
    private readonly mixer?: BatchMixer,
  ) {
    this.workers = new WorkerPool(setup, settings.timeoutMs, ({ tally, spans }, worker) => {
      meter.add(tally)
      if (spans) options.onSpans?.(worker, spans)
      this.onShareDone?.()
    })
    this.slots = new SlotPool({
      rowBytes: setup.fields.map(({ route }) => (route.kind === 'rows' ? route.rowBytes : null)),
      rowRing: options.ring,
      arenaRing: device?.ring,
      onDrop: (slot) => this.workers.forget(slot),
    })
    this.onDevice = device && new DeviceAssembler(device, settings.collate)
    if (
      setup.collatorPath ||
      setup.fields.some(({ output }) => output.opaque || (output.dtype === null && !batchesAsList(output)))
    )
      this.numberTypes = new NumberTypes()
  }

  order(work: SamplesWork, urgent = false): Order {
    const progress: Progress = { cancelled: false, earlier: this.numberTypes?.isEmpty ? this.ordered : undefined }
    const result = this.build(work, urgent, progress)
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
        return { ...(await this.finish(work, slot, reports, progress)), release }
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
  ): Promise<Omit<BuiltBatch, 'release'>> {
    const failures = reports.flatMap((report) => report.failures).sort((a, b) => a.position - b.position)
    const fatal = failures.find(({ error }) => !isSampleFault(error))
    if (fatal) throw reviveError(fatal.error)
    const skipped = failures.map(({ error }) => this.skipOrThrow(error, work.epoch))
    if (failures.length === work.indices.length) throw nothingReadable(failures[0].error)
    const failed = new Set(failures.map(({ position }) => position))
    const survivors = failed.size > 0 ? [...work.indices.keys()].filter((position) => !failed.has(position)) : undefined
    const indices = survivors ? Uint32Array.from(survivors, (position) => work.indices[position]) : work.indices
    const harvest = new Harvest(slot, reports, survivors, indices)

    const crops = this.setup.fields.flatMap(({ input }, field) =>
      this.setup.recordCrops && input.kind === 'image' ? [[input.name, harvest.crops(field)] as const] : [],
    )
    let values = await (this.setup.collatorPath
      ? this.collateInWorker(harvest, work.epoch, progress)
      : this.collate(harvest))
    if (this.numberTypes) {
      await progress.earlier
      values = this.numberTypes.steady(values)
    }
    if (this.mixer) {
      const sample = (position: number): string => nameSample(this.reader, indices[position])
      const { mixed, job } = this.mixer.prepare(values, work, harvest, sample)
      if (job.strips.length > 0) await this.run(slot, job, true, progress)
      values = mixed
    }
    return {
      size: indices.length,
      values: { ...values, __index__: indexTensor(indices) },
      crops: Object.fromEntries(crops),
      skipped,
    }
  }

  private skipOrThrow(error: SerialisedError, epoch: number): SkippedSample {
    if (this.settings.onError === 'fail') throw reviveError(error)
    const { index, key, stage } = error.details as Required<SerialisedError['details']>
    return { epoch, index, key, stage, code: error.code, message: error.message }
  }

  /** The fields with their places in the layout, in the order that a batch lists them. */
  private fieldsInOrder(): [number, WorkerSetup['fields'][number]][] {
    const { fields, names } = this.setup
    return names.map((name) => {
      const field = fields.findIndex(({ input }) => input.name === name)
      return [field, fields[field]]
    })
  }

  private async collate(harvest: Harvest): Promise<Values> {
    const started = performance.now()
    const sample = (position: number): string => nameSample(this.reader, harvest.indices[position])
    const parts: Values[] = []
    for (const [field, layout] of this.fieldsInOrder()) {
      const origin = { field: layout.input.name, sample }
      const fromDevice = this.onDevice && (await this.onDevice.assemble(harvest, field, layout, origin))
      parts.push(fromDevice ?? assembleField(harvest, field, layout, origin, this.settings.collate))
    }
    this.meter.stageMs.collate += performance.now() - started
    return joinFields(parts)
  }

  private async collateInWorker(harvest: Harvest, epoch: number, progress: Progress): Promise<Values> {
    const { indices, slot } = harvest
    const columns = this.fieldsInOrder().map(([field, { input }]) => [input.name, harvest.column(field)] as const)
    const samples = Array.from(indices, (_, at): Packed => ({
      as: 'record',
      entries: columns.map(([name, column]) => [name, column[at]]),
    }))
    const [{ failures, values }] = await this.run(slot, { kind: 'collate', epoch, indices, samples }, true, progress)
    if (failures.length > 0) throw reviveError(failures[0].error)
    return harvest.unpacked([values[0].value])[0] as Values
  }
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
