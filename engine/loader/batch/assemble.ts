import { batchesAsList, collateField, joinFields } from '../../collate/collate.js'
import { PackedRows } from '../../collate/pack.js'
import { padValueOf } from '../../collate/pad.js'
import type { Allocate, Origin } from '../../collate/stack.js'
import type { CollateConfig } from '../../collate/options.js'
import type { Value } from '../../dataset/sample.js'
import { copyOf } from '../../runtime/memory.js'
import { RingTensor, Tensor } from '../../tensor/tensor.js'
import type { OutputField } from '../../ops/pipeline/op.js'
import { isSequence } from '../../ops/text/plan.js'
import type { TokenNote } from '../../ops/text/types.js'
import type { Crop } from '../../ops/pipeline/trail.js'
import type { FieldLayout, Route } from '../plan/layout.js'
import { isPacked, unpack, type Packed } from '../memory/packing.js'
import type { Report, WorkerSetup } from '../workers/protocol.js'
import { freshBytes } from '../memory/fresh-rows.js'
import { readRegion, writeRegion, type Region } from '../memory/region.js'
import type { Slot } from '../memory/slot.js'
import type { Values } from './collated.js'

type Share = Pick<Report, 'values' | 'crops' | 'sounds'>

/** What the workers made of one batch, without the samples that failed. */
export class Harvest {
  constructor(
    readonly slot: Slot,
    private readonly reports: Share[],
    /** The positions in the batch that succeeded, ascending. Undefined when all of them did. */
    readonly survivors: number[] | undefined,
    readonly indices: Uint32Array,
  ) {}

  /** Each sample's value for a field that did not go into rows. */
  column(field: number): Packed[] {
    return this.collect(field, (report) => report.values).map(({ value }) => value)
  }

  crops(field: number): (Crop | null)[] {
    return this.collect(field, (report) => report.crops).map(({ crop }) => crop)
  }

  sounds(field: number): Report['sounds'] {
    return this.collect(field, (report) => report.sounds)
  }

  /** For a field that was tokenised, and did not go into rows. */
  tokens(field: number): TokenNote[] {
    return this.collect(field, (report) => report.values).map(({ tokens }) => tokens!)
  }

  /** Tensors come as views of the arena. */
  unpacked(packed: Packed[]): Value[] {
    return unpack(packed, (offset, length) => readRegion(this.slot.arena, offset, length)) as Value[]
  }

  /** The stacked rows of a field, with the gaps that failed samples left closed up. */
  rows(field: number, { dtype, shape, rowBytes }: Extract<Route, { kind: 'rows' }>): Tensor | RingTensor {
    const region: Region = this.slot.rows[field]!
    this.survivors?.forEach((position, place) => {
      if (position !== place) writeRegion(region, place * rowBytes, readRegion(region, position * rowBytes, rowBytes))
    })
    const stacked = [this.indices.length, ...shape]
    if ('fd' in region) return new RingTensor(dtype, stacked, region.offset)
    const length = this.indices.length * rowBytes
    if (region instanceof Uint8Array) return new Tensor(dtype, stacked, region.subarray(0, length))
    // The rows of samples that failed were never written, and must not be reached through the tensor's buffer.
    const bytes = freshBytes(region)
    return new Tensor(dtype, stacked, this.survivors ? copyOf(bytes.subarray(0, length)) : bytes)
  }

  private collect<Entry extends { position: number; field: number }>(
    field: number,
    entriesOf: (report: Share) => Entry[],
  ): Entry[] {
    const byPosition: Entry[] = []
    for (const report of this.reports) {
      for (const entry of entriesOf(report)) if (entry.field === field) byPosition[entry.position] = entry
    }
    return this.survivors?.map((position) => byPosition[position]) ?? byPosition
  }
}

/** Each entry that a field gives a batch, with the samples' values for it. */
export function partsIn(harvest: Harvest, field: number, { output, parts }: FieldLayout): [OutputField, Packed[]][] {
  const column = harvest.column(field)
  if (!output.tokens) return [[parts[0], column]]
  const padValue = harvest.tokens(field)[0].pad
  const memberOf = (record: Packed, at: number): Packed => (record as Extract<Packed, { as: 'record' }>).entries[at][1]
  return parts.map((part, at) => [
    { ...part, padValue },
    isSequence(output) ? column.map((record) => memberOf(record, at)) : column,
  ])
}

/** The fields with their places in the layout, in the order that a batch lists them. */
export function fieldsInOrder({ fields, names }: WorkerSetup): [number, FieldLayout][] {
  return names.map((name) => {
    const field = fields.findIndex(({ input }) => input.name === name)
    return [field, fields[field]]
  })
}

/** Rows and lists need no work, and a device is driven by the thread that owns the loader. */
export function collatesInWorker({ route, output, parts }: FieldLayout, { kind, device }: CollateConfig): boolean {
  if (kind === 'module') return true
  return device === 'cpu' && route.kind === 'loose' && (!batchesAsList(output) || Boolean(parts[0].packed))
}

/** Makes one batch's entries on the CPU, a field at a time. */
export class FieldAssembler {
  private packedRows?: PackedRows

  /** `rows` is `SamplesWork.rows`, and `sample` names the one at a position. */
  constructor(
    private readonly setup: WorkerSetup,
    private readonly harvest: Harvest,
    private readonly rows: Uint32Array | undefined,
    private readonly sample: Origin['sample'],
    private readonly allocate?: Allocate,
  ) {}

  assemble(field: number): Values {
    const { harvest, sample } = this
    const { collate, fields } = this.setup
    const layout = fields[field]
    if (layout.route.kind === 'rows') return { [layout.output.name]: harvest.rows(field, layout.route) }
    const origin = { field: layout.input.name, sample }
    const entries = partsIn(harvest, field, layout).map(([part, column]) => {
      const values = harvest.unpacked(column)
      if (part.packed) return (this.packedRows ??= this.pack()).collate(part, values, padValueOf(collate, part), origin)
      const realShapes = column.map((packed) => (isPacked(packed, 'tensor') ? packed.realShape : undefined))
      return collateField(part.name, values, origin, { ...collate, realShapes, allocate: this.allocate }, part)
    })
    return entries.length === 1 ? entries[0] : joinFields(entries)
  }

  private pack(): PackedRows {
    const { harvest, sample } = this
    const { collate, fields } = this.setup
    const field = fields.findIndex(({ parts }) => parts[0].packed === 'leads')
    const [[{ name }, column]] = partsIn(harvest, field, fields[field])
    const positions = harvest.survivors ?? [...harvest.indices.keys()]
    const rows = positions.map((position) => this.rows?.[position] ?? position)
    return new PackedRows(harvest.unpacked(column), rows, collate.length!, { field: name, sample })
  }
}

export function indexTensor(indices: Uint32Array): Tensor<'int64'> {
  const words = new Uint32Array(2 * indices.length)
  for (let at = 0; at < indices.length; at++) words[2 * at] = indices[at]
  return new Tensor('int64', [indices.length], words)
}
