import { bound, unless } from '../../codegen/python-code.js'
import { checkPadding } from '../../tensor/padding.js'
import { cutAlong, paddedField } from '../pad-or-trim.js'
import { defineOp } from '../pipeline/op.js'

export const randomTimeCrop = defineOp({
  schema: ({ z }) =>
    z.strictObject({
      op: z.literal('randomTimeCrop'),
      length: z.int().min(1).describe('In frames of a waveform, or columns of a spectrogram.'),
      value: z.number().default(0).describe('What a shorter clip is padded with, at its end.'),
    }),
  takes: 'numbers',
  movesInTime: true,
  output: ({ length }, field) => paddedField(field, -1, length),
  create:
    ({ length, value }, { spectrogram }, host) =>
    (tensor, context) => {
      const spare = (tensor.shape.at(-1) ?? 0) - length
      const start = spare > 0 ? context.random.below(spare + 1) : 0
      if (spectrogram) context.heard!.start += start * spectrogram.hopLength
      return cutAlong(tensor, { axis: -1, start, length, value }, host)
    },
  fixed: ({ length, value }) => [{ op: 'padOrTrim', length, value }],
  torch({ length, value }, field) {
    checkPadding(field, value)
    return { on: 'value', code: bound('audio.random_time_crop', { length, value: unless(value, 0) }) }
  },
  start: (field) => ({ length: field?.sampleRate ?? 16_000 }),
})
