import { Tensor } from '../tensor/tensor.js'
import { luma, ownLevels } from './picture/colour.js'
import type { Op } from './pipeline/op.js'

export const grayscale: Op<'grayscale'> = {
  takes: 'image',
  output: ({ numOutputChannels }, field) => ({ ...field, shape: [numOutputChannels, ...field.shape.slice(-2)] }),
  create:
    ({ numOutputChannels }) =>
    (value) => {
      const { image, channels } = ownLevels(value)
      const grey = luma(image.bytes, channels)
      const result = Tensor.zeros('uint8', [numOutputChannels, ...image.shape.slice(-2)])
      for (let plane = 0; plane < numOutputChannels; plane++) result.bytes.set(grey, plane * grey.length)
      return result
    },
}
