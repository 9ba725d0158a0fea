import { writeRing, type RingFile } from '../../../runtime/ring-file.js'
import { itemSize, type DType } from '../../../tensor/dtype.js'
import { byteCount, type Shape } from '../../../tensor/shape.js'
import { RingTensor, Tensor } from '../../../tensor/tensor.js'
import { outputLength, type Axis, type Geometry } from '../../../ops/picture/geometry.js'
import { axisTaps } from '../../../ops/picture/taps.js'
import type { ImageJob, TensorJob } from '../../device.js'

let state = 1

export function noise(dtype: DType, shape: Shape): Tensor {
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 24
  return new Tensor(dtype, shape, Uint8Array.from({ length: byteCount(dtype, shape) }, next))
}

export function place(ring: RingFile, { dtype, shape, bytes }: Tensor): RingTensor {
  // An odd offset, because nothing promises alignment.
  const offset = ring.allocate(bytes.length + 1).offset + 1
  writeRing(ring.fd, offset, bytes)
  return new RingTensor(dtype, shape, offset)
}

export function axis(length: number, resized: number, filter: Axis['filter'] = 'bilinear', picks?: number[]): Axis {
  return { start: 0, length, resized, filter, picks: picks ?? null }
}

function filtered(along: Axis, read: (position: number) => number): number[] {
  const { count, starts, weights } = axisTaps(along)
  return Array.from(starts, (start, output) => {
    const own = [...weights.subarray(output * count, (output + 1) * count)]
    const sum = own.reduce((total, weight, tap) => total + (weight && weight * read(start + tap)), 0)
    return Math.max(0, Math.min(255, (sum + 8192) >> 14))
  })
}

/** A job of random images, and its result worked out in plain arithmetic. */
export function imageCase(
  ring: RingFile,
  geometries: Geometry[],
  { channels = 3, dtype = 'uint8' }: { channels?: number; dtype?: ImageJob['dtype'] } = {},
) {
  const shape = [channels, outputLength(geometries[0].y), outputLength(geometries[0].x)]
  const scale = Array.from({ length: channels }, (_, channel) => 1 / (57 + channel))
  const bias = Array.from({ length: channels }, (_, channel) => -2.1 + channel / 7)
  const affine = dtype === 'uint8' ? undefined : { scale, bias }
  const values: number[] = []
  const samples = geometries.map((geometry, position) => {
    const interleaved = position % 2 === 0
    const [width, height] = [geometry.x.length, geometry.y.length]
    const pixels = noise('uint8', interleaved ? [height, width, channels] : [channels, height, width])
    for (let c = 0; c < channels; c++) {
      const at = (y: number, x: number) => (interleaved ? (y * width + x) * channels + c : (c * height + y) * width + x)
      const rows = Array.from({ length: height }, (_, y) => filtered(geometry.x, (x) => pixels.bytes[at(y, x)]))
      const columns = Array.from({ length: shape[2] }, (_, x) => filtered(geometry.y, (y) => rows[y][x]))
      const { fround } = Math
      const value = (level: number) => (affine ? fround(fround(level * fround(scale[c])) + fround(bias[c])) : level)
      for (let y = 0; y < shape[1]; y++) values.push(...columns.map((column) => value(column[y])))
    }
    return { pixels: place(ring, pixels), interleaved, geometry }
  })
  const job: ImageJob = { kind: 'image', samples, affine, dtype, shape }
  return { job, expected: Tensor.from(dtype, values, [samples.length, ...shape]) }
}

/** A job of random tensors, padded to the largest with a random element, and its result. */
export function tensorCase(ring: RingFile, dtype: DType, shapes: Shape[]) {
  const shape = shapes[0].map((_, along) => Math.max(...shapes.map((own) => own[along])))
  const padding = noise(dtype, []).bytes
  const size = itemSize(dtype)
  const tensors = shapes.map((own) => noise(dtype, own))
  const bytes: number[] = []
  const append = (tensor: Tensor | undefined, depth: number): void => {
    if (depth === shape.length) return void bytes.push(...(tensor?.bytes.subarray(0, size) ?? padding))
    for (let row = 0; row < shape[depth]; row++) {
      append(tensor && row < tensor.shape[0] ? tensor.row(row) : undefined, depth + 1)
    }
  }
  for (const tensor of tensors) append(tensor, 0)
  const job: TensorJob = { kind: 'tensor', samples: tensors.map((tensor) => place(ring, tensor)), shape, padding }
  return { job, expected: new Tensor(dtype, [shapes.length, ...shape], Uint8Array.from(bytes)) }
}
