import { bound } from '../../codegen/python-code.js'
import { Clip } from '../../tensor/clip.js'
import { Tensor } from '../../tensor/tensor.js'
import { defineOp } from '../pipeline/op.js'
import { asWaveform, floatsOf } from './sound.js'

function meanOfChannels(sound: Tensor<'float32'>): Tensor<'float32'> {
  const [channels, ...rest] = sound.shape
  const mean = Tensor.zeros('float32', [1, ...rest])
  const [from, to] = [sound.data, mean.data]
  for (let frame = 0; frame < to.length; frame++) {
    let sum = 0
    for (let at = frame; at < from.length; at += to.length) sum += from[at]
    to[frame] = sum / channels
  }
  return mean
}

export const mono = defineOp({
  schema: ({ z }) => z.strictObject({ op: z.literal('mono') }),
  takes: 'numbers',
  output: (_, field) => ({
    ...asWaveform(field),
    shape: field.shape.length > 1 ? field.shape.with(0, 1) : field.shape,
  }),
  create: () => (given) => {
    const sound = floatsOf(given)
    if (sound.shape.length < 2 || sound.shape[0] === 1) return sound
    return sound instanceof Clip ? new Clip(meanOfChannels(sound), sound.sampleRate) : meanOfChannels(sound)
  },
  torch: () => ({ on: 'value', code: bound('audio.mono') }),
})
