import { deserialize, serialize } from 'node:v8'
import { batchesAsList } from '../../collate/collate.js'
import type { Sample } from '../../dataset/sample.js'
import { toBatchscopeError } from '../../errors/errors.js'
import { collatesInWorker, FieldAssembler, fieldsInOrder, Harvest, partsIn } from '../batch/assemble.js'
import { OutputWriter } from '../batch/collated.js'
import { loadCollator, type RunCollator } from '../batch/module-collator.js'
import { hasSpilled, leaveParcel, parcelsIn, type Slot } from '../memory/slot.js'
import type { CollateWork, Report, WorkerSetup } from './protocol.js'

/** Stacks, pads or packs a batch's loose values, or gives them to the user's collator. Each worker has one. */
export class BatchCollator {
  /** By field: whether only a worker will read its values, and they hold no bulk bytes. */
  private readonly maySeal: boolean[]

  private constructor(
    private readonly setup: WorkerSetup,
    private readonly nameSample: (index: number) => string,
    private readonly module?: RunCollator,
  ) {
    this.maySeal = setup.fields.map(
      (layout) => !setup.recordCrops && collatesInWorker(layout, setup.collate) && !batchesAsList(layout.output),
    )
  }

  static async create(setup: WorkerSetup, nameSample: (index: number) => string): Promise<BatchCollator> {
    const { path } = setup.collate
    return new BatchCollator(setup, nameSample, path ? await loadCollator(path) : undefined)
  }

  /** Leaves a share's values in the slot where it can, so that the owning thread need not pass them on. */
  seal(report: Report, slot: Slot): void {
    if (report.values.length === 0 || hasSpilled(slot)) return
    const sealed = report.values.filter(({ field }) => this.maySeal[field])
    if (sealed.length > 0 && leaveParcel(slot, serialize(sealed)))
      report.values = report.values.filter(({ field }) => !this.maySeal[field])
  }

  /** Puts the result or the failure into the report, and returns the buffers to transfer with it. */
  async collate(work: CollateWork, slot: Slot, report: Report): Promise<ArrayBuffer[]> {
    try {
      const values = [...work.values, ...parcelsIn(slot).flatMap((bytes) => deserialize(bytes) as Report['values'])]
      const harvest = new Harvest(slot, [{ values, crops: [], sounds: [] }], work.survivors, work.indices)
      const writer = new OutputWriter(work.output)
      const parts = this.module
        ? new Map([[0, await this.module(this.samplesIn(harvest), work.epoch, work.indices)]])
        : this.assemble(harvest, work, writer)
      report.collated = writer.pack(parts, !this.module)
      return [...writer.transfers]
    } catch (error) {
      report.failures.push({ position: 0, error: toBatchscopeError(error, 'COLLATE_FAILED').toJSON() })
      return []
    }
  }

  private assemble(harvest: Harvest, { rows }: CollateWork, { allocate }: OutputWriter): Map<number, Sample> {
    const { setup } = this
    const assembler = new FieldAssembler(setup, harvest, rows, (at) => this.nameSample(harvest.indices[at]), allocate)
    const own = fieldsInOrder(setup).filter(([, layout]) => collatesInWorker(layout, setup.collate))
    return new Map(own.map(([field]) => [field, assembler.assemble(field) as Sample]))
  }

  private samplesIn(harvest: Harvest): Sample[] {
    const columns = fieldsInOrder(this.setup)
      .flatMap(([field, layout]) => partsIn(harvest, field, layout))
      .map(([{ name }, column]) => [name, harvest.unpacked(column)] as const)
    return Array.from(harvest.indices, (_, at) =>
      Object.fromEntries(columns.map(([name, column]) => [name, column[at]])),
    )
  }
}
