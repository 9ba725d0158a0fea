import { elementWriter } from '../tensor/elements.js'
import type { Tensor } from '../tensor/tensor.js'

export interface Box {
  left: number
  top: number
  width: number
  height: number
}

/** Writes one value for each channel, or the same to all, into a box of an image that the caller owns. */
export function fillBox(image: Tensor, { left, top, width, height }: Box, values: readonly number[]): void {
  const [rows, columns] = image.shape.slice(-2)
  const write = elementWriter(image.dtype, image.data)
  for (let channel = 0; channel * rows * columns < image.size; channel++) {
    for (let row = top; row < top + height; row++) {
      const start = (channel * rows + row) * columns + left
      for (let at = start; at < start + width; at++) write(at, values[channel % values.length])
    }
  }
}
