import type { DeviceCollator, DeviceJob } from '../../collate/device.js'
import { paddedAxes, paddingRecord, padValueOf } from '../../collate/pad.js'
import { commonShape, type Origin } from '../../collate/stack.js'
import type { CollateConfig } from '../../collate/options.js'
import { sharedBytes } from '../../runtime/memory.js'
import { writeRing, type Extent } from '../../runtime/ring-file.js'
import { elementBytes } from '../../tensor/padding.js'
import { byteCount } from '../../tensor/shape.js'
import { RingTensor, type Tensor } from '../../tensor/tensor.js'
import { outputLength } from '../../ops/picture/geometry.js'
import { affineOf } from '../../ops/pipeline/stages.js'
import type { Harvest } from './assemble.js'
import type { Values } from './collated.js'
import type { FieldLayout } from '../plan/layout.js'
import { isPacked, type PackedPicture, type Place } from '../memory/packing.js'
import type { Slot } from '../memory/slot.js'

/** Turns what workers left in the device's ring into its jobs. */
export class DeviceAssembler {
  /** Where each slot's results are read back to, by field. */
  private readonly outputs = new WeakMap<Slot, Uint8Array[]>()

  constructor(
    readonly device: DeviceCollator,
    private readonly collate: CollateConfig,
  ) {}

  /** Undefined for a field that is the CPU's: one with no tensors, objects, of which a batch may have none, and text. */
  async assemble(
    harvest: Harvest,
    field: number,
    { route, parts: [output] }: FieldLayout,
    origin: Origin,
  ): Promise<Values | undefined> {
    if (route.kind === 'rows' || output.objects || output.tokens || output.packed) return undefined
    if (route.kind === 'loose' && this.collate.padSide === 'left') return undefined
    const { ring } = this.device
    const { slot } = harvest
    const column = harvest.column(field)
    const spilled: Extent[] = []
    const offsetOf = (at: Place): number => {
      if (typeof at === 'number') return ('fd' in slot.arena ? slot.arena.offset : 0) + at
      const extent = ring.allocate(at.length)
      spilled.push(extent)
      writeRing(ring.fd, extent.offset, at)
      return extent.offset
    }
    try {
      if (route.kind === 'image') {
        const pictures = column as PackedPicture[]
        const { dtype, linear } = route
        const rendered = pictures.map(({ channels, geometry: { x, y } }) => ({
          dtype,
          shape: [channels, outputLength(y), outputLength(x)],
        }))
        const shape = commonShape(rendered, origin)
        const samples = pictures.map(({ at, width, height, channels, interleaved, geometry }) => {
          const stored = interleaved ? [height, width, channels] : [channels, height, width]
          return { pixels: new RingTensor('uint8', stored, offsetOf(at)), interleaved, geometry }
        })
        const affine = linear && affineOf(linear, shape[0])
        return { [output.name]: await this.run({ kind: 'image', samples, affine, dtype, shape }, slot, field) }
      }
      if (!column.every((packed) => isPacked(packed, 'tensor'))) return undefined
      const axes = paddedAxes(column[0].shape.length, this.collate, output)
      const shape = commonShape(column, { ...origin, isAudio: output.kind === 'audio' }, axes)
      const samples = column.map(
        (tensor) => new RingTensor(tensor.dtype, tensor.shape, offsetOf(tensor.at), tensor.quantization),
      )
      const padding = elementBytes(column[0], axes.length > 0 ? padValueOf(this.collate, output) : 0)
      const stacked = await this.run({ kind: 'tensor', samples, shape, padding }, slot, field)
      return {
        [output.name]: stacked,
        ...paddingRecord(
          output.name,
          column.map((tensor) => tensor.realShape ?? tensor.shape),
          shape,
          this.collate,
          output,
        ),
      }
    } finally {
      for (const extent of spilled) ring.release(extent)
    }
  }

  private run(job: DeviceJob, slot: Slot, field: number): Promise<Tensor> {
    const byteLength = byteCount(job.kind === 'image' ? job.dtype : job.samples[0].dtype, [
      job.samples.length,
      ...job.shape,
    ])
    const outputs = this.outputs.get(slot) ?? []
    this.outputs.set(slot, outputs)
    if ((outputs[field]?.length ?? -1) < byteLength)
      outputs[field] = sharedBytes(Math.ceil(byteLength * (outputs[field] ? 1.5 : 1)))
    return this.device.collate(job, outputs[field].subarray(0, byteLength))
  }
}
