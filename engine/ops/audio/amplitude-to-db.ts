import { bound, unless } from '../../codegen/python-code.js'
import { nestingOf } from '../pipeline/nesting.js'
import { defineOp, opError } from '../pipeline/op.js'
import { asFloats, floatsOf } from './sound.js'

/** torchaudio's `amin`, so that silence is −100 dB of power. */
const QUIETEST = 1e-10

/** Raises what lies more than `range` below the loudest value. */
function limitRange(decibels: Float32Array, range: number): void {
  let loudest = -Infinity
  for (let at = 0; at < decibels.length; at++) loudest = Math.max(loudest, decibels[at])
  const floor = loudest - range
  for (let at = 0; at < decibels.length; at++) if (!(decibels[at] >= floor)) decibels[at] = floor
}

export const amplitudeToDB = defineOp({
  schema: ({ z }) =>
    z.strictObject({
      op: z.literal('amplitudeToDB'),
      stype: z.enum(['power', 'magnitude']).default('power').describe('Takes 10 or 20 times the logarithm.'),
      topDb: z.number().min(0).nullish().describe('Raises all that lies further than this below the loudest value.'),
    }),
  takes: 'numbers',
  output(config, field) {
    const { kind, spectrogram } = field
    if (nestingOf(config).inside !== undefined)
      throw opError('samples would differ in their scale by chance.\nMove it out of "randomApply".')
    if (kind === 'audio' && !spectrogram)
      throw opError('a waveform has negative values, which have no logarithm.\nPut it after "melSpectrogram".')
    if (spectrogram && spectrogram.power === undefined)
      throw opError('the spectrogram is in decibels already.\nRemove one of the two.')
    if (spectrogram && field.normalized) throw opError('it would lose negative values.\nPut it before "normalize".')
    return { ...asFloats(field), spectrogram: spectrogram && { ...spectrogram, power: undefined } }
  },
  create:
    ({ stype, topDb }, { spectrogram, opaque }, host) =>
    (given) => {
      // A spectrogram was made by an op before this one, so it is no dataset's memory.
      const result = spectrogram && !opaque ? floatsOf(given) : floatsOf(given).clone()
      host.logarithm(result, QUIETEST, stype === 'power' ? 10 : 20)
      if (typeof topDb !== 'number') return result
      // One clip's channels share their loudest value, and any axis before those is a batch.
      const size = result.shape.slice(-3).reduce((count, side) => count * side, 1)
      for (let at = 0; at < result.size; at += size) limitRange(result.data.subarray(at, at + size), topDb)
      return result
    },
  torch: ({ stype, topDb }) => ({
    on: 'value',
    code: bound('audio.amplitude_to_db', { stype: unless(stype, 'power'), top_db: topDb ?? undefined }),
  }),
})
