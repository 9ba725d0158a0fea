import { BatchscopeError } from '../../errors/errors.js'
import type { Box } from '../../media/raster.js'
import { integerRange, isInteger, type DType } from '../../tensor/dtype.js'
import { elementWriter } from '../../tensor/elements.js'
import { Tensor } from '../../tensor/tensor.js'

/** Refuses a value that would wrap around. A fraction is dropped, as in torchvision. */
export function checkFill(dtype: DType, values: readonly number[]): void {
  if (!isInteger(dtype)) return
  const [lowest, beyond] = integerRange(dtype)
  const outside = values.find((value) => Math.trunc(value) < lowest || value >= beyond)
  if (outside === undefined) return
  throw new BatchscopeError(
    'DTYPE_MISMATCH',
    `Cannot fill ${dtype} pixels with ${outside}.\nChoose a value that ${dtype} can hold, or normalize the image first.`,
  )
}

/** Writes one value for each channel, or the same to all, into a box of an image that the caller owns. */
export function fillBox(image: Tensor, { left, top, width, height }: Box, values: readonly number[]): void {
  checkFill(image.dtype, values)
  const [rows, columns] = image.shape.slice(-2)
  const element = Tensor.zeros(image.dtype, [])
  const write = elementWriter(image.dtype, element.data)
  const bytes = Buffer.from(image.bytes.buffer, image.bytes.byteOffset, image.bytes.length)
  const item = element.bytes.length
  const [runs, run] = width === columns ? [1, width * height] : [height, width]
  for (let channel = 0; channel * rows * columns < image.size; channel++) {
    write(0, values[channel % values.length])
    const pattern = item === 1 ? element.bytes[0] : element.bytes
    for (let row = top; row < top + runs; row++) {
      const start = (channel * rows + row) * columns + left
      bytes.fill(pattern, start * item, (start + run) * item)
    }
  }
}

/** Fills all of an image but the box, which overlaps it. */
export function fillAround(image: Tensor, inner: Box, values: readonly number[]): void {
  const [height, width] = image.shape.slice(-2)
  const [right, bottom] = [Math.min(width, inner.left + inner.width), Math.min(height, inner.top + inner.height)]
  fillBox(image, { left: 0, top: 0, width, height: Math.max(0, inner.top) }, values)
  fillBox(image, { left: 0, top: bottom, width, height: height - bottom }, values)
  if (inner.left > 0) fillBox(image, { left: 0, top: 0, width: inner.left, height }, values)
  if (right < width) fillBox(image, { left: right, top: 0, width: width - right, height }, values)
}
