import { BatchscopeError } from '../../errors/errors.js'
import { formatShape } from '../../errors/wording.js'
import { drawMixes } from '../../ops/batch/draw.js'
import { mixingError, type MixedLabel, type MixingPlan } from '../../ops/batch/plan.js'
import { checkSize } from '../../ops/host/size.js'
import { copyBytes, sharedBytes } from '../../runtime/memory.js'
import type { RingFile } from '../../runtime/ring-file.js'
import { Generator } from '../../sampling/generator.js'
import { sampleSeed } from '../../sampling/seed.js'
import { byteCount, sameShape } from '../../tensor/shape.js'
import { RingTensor, Tensor } from '../../tensor/tensor.js'
import { freshRegion } from '../memory/fresh-rows.js'
import { readRegion, type Region } from '../memory/region.js'
import type { Slot } from '../memory/slot.js'
import { sidesOf, stripsOf } from '../workers/mix-strip.js'
import type { MixWork, SamplesWork } from '../workers/protocol.js'
import type { Harvest } from './assemble.js'
import type { Values } from './collated.js'

type Stacked = Tensor | RingTensor

/** Draws a batch's mixes, and puts its images and labels where workers can mix them in place. */
export class BatchMixer {
  /** Each slot's shared memory, by field, for values that do not lie in the slot itself. Only its header outlasts a batch. */
  private readonly rooms = new WeakMap<Slot['header'], Map<string, Uint8Array>>()

  constructor(
    private readonly plan: MixingPlan,
    private readonly seed: number,
    private readonly ring?: RingFile,
  ) {}

  /** `mixed` is the batch once `job` has run. `sample` names the one at a position. */
  prepare(
    values: Values,
    { epoch, indices: drawn, repeats }: SamplesWork,
    { slot, indices }: Harvest,
    sample: (position: number) => string,
  ): { mixed: Values; job: MixWork } {
    const { ops, images, labels } = this.plan
    const stacked = (name: string): Stacked => {
      const value = values[name]
      const isTensor = value instanceof Tensor || value instanceof RingTensor
      if (isTensor && value.shape[0] === indices.length && !value.quantization) return value
      throw mixingError(`need "${name}" as a tensor of numbers, with a row for each sample.\nCast it, or remove them.`)
    }
    const pictures = images.map((name) => this.shared(stacked(name), slot, name))
    const shares = labels.map((label) => this.sharesOf(stacked(label.name), label, slot, sample))
    // No other batch of the epoch, on any rank, starts with this draw.
    const first = sampleSeed(this.seed, epoch, drawn[0], repeats?.[0] ?? 0)
    const random = new Generator(sampleSeed(first, 0, 0, 0))
    const mixes = drawMixes(ops, sidesOf(pictures[0].shape.slice(1)), random)
    if (
      mixes.some(({ box }) => box) &&
      pictures.some(({ shape }) => !sameShape(shape.slice(-2), pictures[0].shape.slice(-2)))
    ) {
      const shapes = pictures.map(({ shape }, at) => `"${images[at]}" is ${formatShape(shape.slice(1))}`)
      throw mixingError(`cut one box out of every image, but ${shapes.join(' and ')}.\nGive them one size.`)
    }
    const all = [...pictures, ...shares]
    const fields = all.map((value, at) => ({
      region: this.regionOf(value),
      dtype: value.dtype,
      shape: value.shape.slice(1),
      mixes: at < pictures.length ? mixes : mixes.map(({ share }) => ({ share })),
    }))
    const names = [...images, ...labels.map(({ name }) => name)]
    return {
      mixed: { ...values, ...Object.fromEntries(all.map((value, at) => [names[at], value])) },
      job: { kind: 'mix', indices, fields, strips: mixes.length > 0 ? stripsOf(fields) : [] },
    }
  }

  private regionOf(value: Stacked): Region {
    if (value instanceof Tensor) return freshRegion(value.bytes) ?? value.bytes
    return this.ring!.regionOf(value)
  }

  private roomFor({ header }: Slot, name: string, byteLength: number): Uint8Array {
    const rooms = this.rooms.get(header) ?? new Map<string, Uint8Array>()
    this.rooms.set(header, rooms)
    if ((rooms.get(name)?.length ?? -1) < byteLength) rooms.set(name, sharedBytes(byteLength))
    return rooms.get(name)!.subarray(0, byteLength)
  }

  private shared(value: Stacked, slot: Slot, name: string): Stacked {
    if (value instanceof RingTensor || value.bytes.buffer instanceof SharedArrayBuffer || freshRegion(value.bytes))
      return value
    const room = this.roomFor(slot, name, value.bytes.length)
    copyBytes(room, 0, value.bytes)
    return new Tensor(value.dtype, value.shape, room)
  }

  /** Labels as float32 `[N, classes]`. */
  private sharesOf(value: Stacked, label: MixedLabel, slot: Slot, sample: (position: number) => string): Stacked {
    const { name, classes = 0 } = label
    const { dtype, shape } = value
    const given =
      value instanceof Tensor ? value : new Tensor(dtype, shape, readRegion(this.regionOf(value), 0, value.byteLength))
    if (label.isDense || given.size > shape[0])
      return this.shared(dtype === 'float32' ? value : given.cast('float32'), slot, name)
    const wide = [shape[0], classes]
    checkSize('float32', wide)
    const shares = new Tensor('float32', wide, this.roomFor(slot, name, byteCount('float32', wide)).fill(0))
    for (const [row, number] of given.toArray().map(Number).entries()) {
      if (!Number.isInteger(number) || number < 0 || number >= classes) {
        throw new BatchscopeError(
          'COLLATE_FAILED',
          `Cannot mix "${name}": ${sample(row)} has ${number}, and the classes are 0 to ${classes - 1}.\n` +
            'Exclude the sample, or set "numClasses" in "batchTransforms".',
        )
      }
      shares.data[row * classes + number] = 1
    }
    return shares
  }
}
