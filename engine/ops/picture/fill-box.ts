import { BatchscopeError } from '../../errors/errors.js'
import type { Box } from '../../media/raster.js'
import { integerRange, isInteger, type DType } from '../../tensor/dtype.js'
import { elementWriter } from '../../tensor/elements.js'
import type { Tensor } from '../../tensor/tensor.js'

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
  const write = elementWriter(image.dtype, image.data)
  for (let channel = 0; channel * rows * columns < image.size; channel++) {
    for (let row = top; row < top + height; row++) {
      const start = (channel * rows + row) * columns + left
      for (let at = start; at < start + width; at++) write(at, values[channel % values.length])
    }
  }
}

/** Fills all of an image but the box, which lies within it. */
export function fillAround(image: Tensor, inner: Box, value: number): void {
  const [height, width] = image.shape.slice(-2)
  const [right, bottom] = [inner.left + inner.width, inner.top + inner.height]
  fillBox(image, { left: 0, top: 0, width, height: inner.top }, [value])
  fillBox(image, { left: 0, top: bottom, width, height: height - bottom }, [value])
  fillBox(image, { left: 0, top: 0, width: inner.left, height }, [value])
  fillBox(image, { left: right, top: 0, width: width - right, height }, [value])
}
