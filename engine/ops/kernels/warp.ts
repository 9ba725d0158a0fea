import { itemSize } from '../../tensor/dtype.js'
import { byteCount } from '../../tensor/shape.js'
import { Tensor } from '../../tensor/tensor.js'
import { checkFill, fillBox } from '../picture/fill-box.js'
import type { Matrix } from '../picture/matrix.js'
import { roundedLike } from '../picture/render-plain.js'
import type { Warp } from '../picture/step.js'
import { kernel, layOutAfter } from './memory.js'

// As in assembly/warp.ts.
const [BORDER, PLACE_BYTES] = [2, 48]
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

/** Warps a `[C, H, W]` tensor of any dtype. A uint8 result lasts until the kernel's next use. */
export function warpPlanes(planes: Tensor, { width, height, toSource, filter, fill }: Warp): Tensor {
  checkFill(planes.dtype, fill)
  const source = filter === 'nearest' || planes.dtype === 'uint8' ? planes : planes.cast('float64')
  const { dtype, quantization } = source
  const [channels, rows, columns] = source.shape
  const shape = [channels, height, width]
  const matrix = filter === 'nearest' ? asPillowRounds(toSource) : toSource
  const borderedBytes = filter === 'nearest' ? 0 : byteCount(dtype, [channels, rows + 2 * BORDER, columns + 2 * BORDER])
  const sizes = [8 * matrix.length, PLACE_BYTES * Math.ceil(width / 2), borderedBytes, byteCount(dtype, shape)]
  const [from, matrixAt, places, bordered, to] = layOutAfter(source.bytes, ...sizes)
  const { warp, memory } = kernel()
  new Float64Array(memory.buffer, matrixAt).set(matrix)
  const target = new Tensor(dtype, shape, new Uint8Array(memory.buffer, to, byteCount(dtype, shape)), quantization)
  fillBox(target, { left: 0, top: 0, width, height }, fill)
  warp(from, columns, rows, channels, itemSize(dtype), matrixAt, FILTERS[filter], places, bordered, to, width, height)
  const warped = dtype === 'uint8' ? target : target.clone()
  return source === planes ? warped : roundedLike(planes, warped as Tensor<'float64'>)
}
