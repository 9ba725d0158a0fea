import type { Size } from '../../media/raster.js'
import { copyOf } from '../../runtime/memory.js'
import { Tensor } from '../../tensor/tensor.js'
import type { Adjustment } from '../picture/adjustment.js'
import { checkLevels } from '../picture/check-levels.js'
import { Picture } from '../picture/picture.js'
import { curveOf } from '../picture/tone-curves.js'
import { kernel, layOutAfter } from './memory.js'

const LEVELS = 256

/** An image's planes in kernel memory, with room for as many again. */
class Canvas {
  private readonly kernel = kernel()
  private readonly heap: Uint8Array
  /** Each plane's address. */
  private readonly planes: number[]
  private readonly spare: number
  private readonly table: number
  private readonly area: number
  private readonly planeBytes: number
  private readonly itemSize: number

  constructor(
    { bytes, size }: Tensor,
    private readonly sides: Size,
  ) {
    const { length } = bytes
    const [start, spare, table] = layOutAfter(bytes, length, 4 * LEVELS)
    this.spare = spare
    this.table = table
    this.area = sides.width * sides.height
    this.itemSize = length / size
    this.planeBytes = this.area * this.itemSize
    this.planes = Array.from({ length: size / this.area }, (_, channel) => start + channel * this.planeBytes)
    this.heap = new Uint8Array(this.kernel.memory.buffer)
  }

  get bytes(): Uint8Array {
    return this.heap.subarray(this.planes[0], this.planes[0] + this.planes.length * this.planeBytes)
  }

  apply(adjustment: Adjustment): void {
    const { kernel, planes, area, itemSize, spare } = this
    const blend = (plane: number, factor: number): void => kernel.blend(plane, area, itemSize, spare, factor)
    switch (adjustment.kind) {
      case 'brightness':
      case 'contrast':
        this.fillSpare(adjustment.kind === 'contrast' ? kernel.sumLevels(this.grey(), area, itemSize) / area + 0.5 : 0)
        for (const plane of planes) blend(plane, adjustment.factor)
        return
      case 'saturation':
        if (this.grey() === spare) for (const plane of planes) blend(plane, adjustment.factor)
        return
      case 'grey':
        if (this.grey() === spare)
          for (const plane of planes) this.heap.copyWithin(plane, spare, spare + this.planeBytes)
        return
      case 'sharpness':
        for (const plane of planes) {
          kernel.smooth(plane, this.sides.width, this.sides.height, spare)
          blend(plane, adjustment.factor)
        }
        return
      case 'hue':
        if (planes.length === 3) kernel.turnHue(planes[0], area, itemSize, Math.trunc(adjustment.factor * 255))
        return
      case 'permute':
        return this.permute(adjustment.order)
      default:
        for (const plane of planes) this.applyCurve(plane, adjustment)
    }
  }

  /** The address of its luma. A single plane is its own. */
  private grey(): number {
    if (this.planes.length === 1) return this.planes[0]
    this.kernel.luma(this.planes[0], this.area, this.itemSize, this.spare)
    return this.spare
  }

  private fillSpare(level: number): void {
    new (this.itemSize === 1 ? Uint8Array : Uint16Array)(this.kernel.memory.buffer, this.spare, this.area).fill(level)
  }

  private permute(order: ArrayLike<number>): void {
    const { heap, planes, planeBytes, spare } = this
    heap.copyWithin(spare, planes[0], planes[0] + planes.length * planeBytes)
    planes.forEach((plane, at) =>
      heap.copyWithin(plane, spare + order[at] * planeBytes, spare + (order[at] + 1) * planeBytes),
    )
  }

  private applyCurve(plane: number, adjustment: Adjustment): void {
    const { kernel, heap, area, table } = this
    const curve = curveOf(adjustment, () => {
      kernel.countLevels(plane, area, table)
      return new Uint32Array(heap.buffer, table, LEVELS).slice()
    })
    for (let level = 0; level < LEVELS; level++) heap[table + level] = Math.max(0, Math.min(255, curve(level)))
    kernel.lookUp(plane, area, table)
  }
}

/** The picture with its colours changed. Sharpness and the curves need uint8. */
export function recolour(picture: Picture, adjustments: readonly Adjustment[]): Picture {
  const { channels, height, width, flat } = picture
  const image = picture.lend()
  checkLevels(image.dtype, channels)
  const canvas = new Canvas(image, picture)
  for (const adjustment of adjustments) canvas.apply(adjustment)
  // Levels may stay where the kernel will render them from.
  const bytes = image.dtype === 'uint8' ? canvas.bytes : copyOf(canvas.bytes)
  return Picture.fromPlanes(new Tensor(image.dtype, [channels, height, width], bytes), flat)
}
