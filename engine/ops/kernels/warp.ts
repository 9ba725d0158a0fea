import { copyBytes, copyOf } from '../../runtime/memory.js'
import { itemSize } from '../../tensor/dtype.js'
import { byteCount } from '../../tensor/shape.js'
import { Tensor } from '../../tensor/tensor.js'
import { checkFill, fillBox } from '../picture/fill-box.js'
import type { Matrix } from '../picture/matrix.js'
import { roundedLike } from '../picture/render-plain.js'
import type { Warp } from '../picture/step.js'
import { kernel, layOut } from './memory.js'

const FILTERS = { nearest: 0, bilinear: 1, bicubic: 2 }

/** Pillow picks the nearest pixels of a rotation or shear in 16.16 fixed point, and that rounding decides some. */
function asPillowRounds(matrix: Matrix): Matrix {
  const [a, b, c, d, e, f, g, h] = matrix
  if (g !== 0 || h !== 0 || (b === 0 && d === 0)) return matrix
  const fix = (value: number): number => Math.floor(value * 65_536 + 0.5) / 65_536
  const row = (x: number, y: number, shift: number): [number, number, number] => [
    fix(x),
    fix(y),
    fix(shift + x / 2 + y / 2) - fix(x) / 2 - fix(y) / 2,
  ]
  return [...row(a, b, c), ...row(d, e, f), 0, 0, 1]
}

/** Warps a `[C, H, W]` tensor of any dtype, which must not lie in kernel memory, into memory of its own. */
export function warpPlanes(planes: Tensor, { width, height, toSource, filter, fill }: Warp): Tensor {
  checkFill(planes.dtype, fill)
  const source = filter === 'nearest' || planes.dtype === 'uint8' ? planes : planes.cast('float64')
  const { dtype, quantization } = source
  const [channels, rows, columns] = source.shape
  const shape = [channels, height, width]
  const matrix = Float64Array.from(filter === 'nearest' ? asPillowRounds(toSource) : toSource)
  const [from, matrixAt, to] = layOut(source.bytes.length, matrix.byteLength, byteCount(dtype, shape))
  const { warp, memory } = kernel()
  const heap = new Uint8Array(memory.buffer)
  copyBytes(heap, from, source.bytes)
  copyBytes(heap, matrixAt, new Uint8Array(matrix.buffer))
  const target = new Tensor(dtype, shape, heap.subarray(to, to + byteCount(dtype, shape)), quantization)
  fillBox(target, { left: 0, top: 0, width, height }, fill)
  warp(from, columns, rows, channels, itemSize(dtype), matrixAt, FILTERS[filter], to, width, height)
  const warped = new Tensor(dtype, shape, copyOf(target.bytes), quantization)
  return source === planes ? warped : roundedLike(planes, warped as Tensor<'float64'>)
}
