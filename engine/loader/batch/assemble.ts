import { collateField } from '../../collate/collate.js'
import type { Origin } from '../../collate/stack.js'
import type { CollateConfig } from '../../collate/options.js'
import type { Value } from '../../dataset/sample.js'
import { RingTensor, Tensor } from '../../tensor/tensor.js'
import type { Crop } from '../../ops/pipeline/trail.js'
import type { FieldLayout, Route } from '../plan/layout.js'
import { isPacked, unpack, type Packed } from '../memory/packing.js'
import type { Report } from '../workers/protocol.js'
import { readRegion, writeRegion, type Region } from '../memory/region.js'
import type { Slot } from '../memory/slot.js'

export type Values = Record<string, Value | RingTensor>

/** What the workers made of one batch, without the samples that failed. */
export class Harvest {
  constructor(
    readonly slot: Slot,
    private readonly reports: Report[],
    /** The positions in the batch that succeeded, ascending. Undefined when all of them did. */
    private readonly survivors: number[] | undefined,
    readonly indices: Uint32Array,
  ) {}

  /** Each sample's value for a field that did not go into rows. */
  column(field: number): Packed[] {
    return this.collect(field, (report) => report.values).map(({ value }) => value)
  }

  crops(field: number): (Crop | null)[] {
    return this.collect(field, (report) => report.crops).map(({ crop }) => crop)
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
    return new Tensor(dtype, stacked, region.subarray(0, this.indices.length * rowBytes))
  }

  private collect<Entry extends { position: number; field: number }>(
    field: number,
    entriesOf: (report: Report) => Entry[],
  ): Entry[] {
    const byPosition: Entry[] = []
    for (const report of this.reports) {
      for (const entry of entriesOf(report)) if (entry.field === field) byPosition[entry.position] = entry
    }
    return this.survivors?.map((position) => byPosition[position]) ?? byPosition
  }
}

export function assembleField(
  harvest: Harvest,
  field: number,
  { route, output }: FieldLayout,
  origin: Origin,
  collate: CollateConfig,
): Values {
  if (route.kind === 'rows') return { [output.name]: harvest.rows(field, route) }
  const column = harvest.column(field)
  const realShapes = column.map((packed) => (isPacked(packed, 'tensor') ? packed.realShape : undefined))
  return collateField(output.name, harvest.unpacked(column), origin, { ...collate, realShapes }, output)
}

export function indexTensor(indices: Uint32Array): Tensor<'int64'> {
  const words = new Uint32Array(2 * indices.length)
  for (let at = 0; at < indices.length; at++) words[2 * at] = indices[at]
  return new Tensor('int64', [indices.length], words)
}
