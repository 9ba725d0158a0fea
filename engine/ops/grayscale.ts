import { call } from '../codegen/literals.js'
import { bound } from '../codegen/python-code.js'
import { Tensor } from '../tensor/tensor.js'
import { defineOp } from './pipeline/op.js'

export const grayscale = defineOp({
  schema: ({ z }) => z.strictObject({ op: z.literal('grayscale'), numOutputChannels: z.literal([1, 3]).default(1) }),
  takes: 'image',
  spoilsMasks: true,
  output: ({ numOutputChannels }, field) => ({ ...field, shape: [numOutputChannels, ...field.shape.slice(-2)] }),
  create:
    ({ numOutputChannels }, _, host) =>
    (picture) => {
      const image = host.recolour(picture, [{ kind: 'grey' }]).lend()
      const grey = image.bytes.subarray(0, image.bytes.length / picture.channels)
      const result = Tensor.zeros(image.dtype, [numOutputChannels, ...image.shape.slice(-2)])
      for (let plane = 0; plane < numOutputChannels; plane++) result.bytes.set(grey, plane * grey.length)
      return result
    },
  torch: ({ numOutputChannels: channels }, { dtype }) => ({
    on: 'image',
    code:
      dtype === 'uint16'
        ? bound('images.grayscale_16_bits', { channels })
        : call('transforms.Grayscale', [], { num_output_channels: channels }),
  }),
})
