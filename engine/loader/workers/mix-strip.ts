import type { Box, Size } from '../../media/raster.js'
import { kernel, layOut } from '../../ops/kernels/memory.js'
import { roundedLike } from '../../ops/picture/render-plain.js'
import { itemSize, type DType } from '../../tensor/dtype.js'
import { byteCount, elementCount, type Shape } from '../../tensor/shape.js'
import { Tensor } from '../../tensor/tensor.js'
import { copyFromRegion, writeRegion } from '../memory/region.js'
import type { MixWork, Strip } from './protocol.js'

/** A strip of three samples stays in a core's own cache. */
const STRIP_BYTES = 2 ** 16

/** A sample of one axis is a single line. */
export function sidesOf(shape: Shape): Size {
  return { width: shape.at(-1) ?? 1, height: shape.at(-2) ?? 1 }
}

/** A sample takes from its neighbour only at the same place, so workers can mix strips of a batch apart. */
export function stripsOf(fields: MixWork['fields']): Strip[] {
  return fields.flatMap(({ dtype, shape }, field) => {
    const { width } = sidesOf(shape)
    const [lines, step] = [elementCount(shape) / width, Math.ceil(STRIP_BYTES / byteCount(dtype, [width]))]
    return Array.from({ length: Math.ceil(lines / step) }, (_, at) => ({
      field,
      from: at * step,
      to: Math.min(lines, (at + 1) * step),
    }))
  })
}

/** Gives a sample's strip mixed with its neighbour's. Both lie in kernel memory, and the neighbour's may be overwritten. */
type Combine = (own: Uint8Array, neighbour: Uint8Array) => Uint8Array

function blending(share: number, dtype: DType, spare: [number, number]): Combine {
  const { mix, memory } = kernel()
  return (own, neighbour) => {
    const count = own.length / itemSize(dtype)
    if (dtype === 'float32' || dtype === 'uint8') {
      mix(own.byteOffset, neighbour.byteOffset, count, itemSize(dtype), share, 1 - share)
      return neighbour
    }
    const given = [own, neighbour].map((bytes) => new Tensor(dtype, [count], bytes))
    const floats = spare.map((at) => new Uint8Array(memory.buffer, at, 4 * count))
    floats.forEach((bytes, at) => bytes.set(given[at].cast('float32').bytes))
    mix(...spare, count, 4, share, 1 - share)
    return roundedLike(given[0], new Tensor('float32', [count], floats[1]).cast('float64')).bytes
  }
}

/** Undefined when the box misses the strip. */
function pasting(box: Box, dtype: DType, shape: Shape, { from, to }: Strip, resultAt: number): Combine | undefined {
  const { width, height } = sidesOf(shape)
  const starts: number[] = []
  for (let line = from; line < to; line++) {
    const y = line % height
    if (y >= box.top && y < box.top + box.height) starts.push(((line - from) * width + box.left) * itemSize(dtype))
  }
  if (starts.length === 0) return undefined
  const [heap, run] = [new Uint8Array(kernel().memory.buffer), box.width * itemSize(dtype)]
  return (own, { byteOffset }) => {
    heap.copyWithin(resultAt, own.byteOffset, own.byteOffset + own.length)
    for (const start of starts) heap.copyWithin(resultAt + start, byteOffset + start, byteOffset + start + run)
    return heap.subarray(resultAt, resultAt + own.length)
  }
}

/** Mixes each sample with the one before it, and the first with the last. */
export function mixStrip({ fields, indices }: MixWork, strip: Strip): void {
  const { region, dtype, shape, mixes } = fields[strip.field]
  const { width } = sidesOf(shape)
  const [rowBytes, start] = [byteCount(dtype, shape), byteCount(dtype, [strip.from, width])]
  const count = (strip.to - strip.from) * width
  const length = byteCount(dtype, [count])
  const [even, odd, result, ...spare] = layOut(length, length, length, 4 * count, 4 * count)
  const load = (row: number, at: number): Uint8Array => {
    const bytes = new Uint8Array(kernel().memory.buffer, at, length)
    copyFromRegion(region, row * rowBytes + start, bytes)
    return bytes
  }
  for (const { share, box } of mixes) {
    const combine = box ? pasting(box, dtype, shape, strip, result) : blending(share, dtype, [spare[0], spare[1]])
    if (!combine) continue
    let neighbour = load(indices.length - 1, odd)
    for (let row = 0; row < indices.length; row++) {
      const own = load(row, row % 2 === 0 ? even : odd)
      writeRegion(region, row * rowBytes + start, combine(own, neighbour))
      neighbour = own
    }
  }
}
