import { call } from '../../codegen/literals.js'
import { unless } from '../../codegen/python-code.js'
import { Clip } from '../../tensor/clip.js'
import { defineOp, opError, type OutputField } from '../pipeline/op.js'
import { nestingOf } from '../pipeline/nesting.js'
import type { ConfigOf, SchemaKit } from '../pipeline/schema-kit.js'
import { rateOf } from './rates.js'
import { resampledLength, sincFilter, sincShape, type SincFilter } from './sinc.js'
import { asWaveform, floatsOf, inTime } from './sound.js'

const schema = ({ z, hertz }: SchemaKit) =>
  z.strictObject({
    op: z.literal('resample'),
    rate: hertz.describe('The new sample rate, in hertz.'),
    origFreq: hertz.optional().describe("For bare numbers, their rate. By default, each clip's own."),
    resamplingMethod: z.enum(['sinc_interp_hann', 'sinc_interp_kaiser']).default('sinc_interp_hann'),
    lowpassFilterWidth: z.int().min(1).max(1024).default(6).describe('More is sharper and slower.'),
    rolloff: z.number().min(0.01).max(1).default(0.99).describe('The cutoff, as a share of the highest frequency.'),
    beta: z.number().min(0).max(50).optional().describe('The shape of the Kaiser window.'),
  })

type Config = ConfigOf<typeof schema>

/** The rate of a value that is not a clip fresh from its file. */
function givenRate({ origFreq }: Config, field: OutputField): number {
  return rateOf(field, 'origFreq', origFreq)
}

function lengthAfter(config: Config, field: OutputField): (frames: number) => number {
  return (frames) => resampledLength(frames, givenRate(config, field), config.rate)
}

export const resample = defineOp({
  schema,
  takes: 'numbers',
  output(config, field) {
    if (nestingOf(config).inside !== undefined)
      throw opError('clips would differ in their rate by chance.\nMove it out of "randomApply".')
    const waveform = asWaveform(field)
    // Files bring their own rate.
    if (field.kind !== 'audio' || config.origFreq !== undefined) givenRate(config, field)
    return { ...waveform, sampleRate: config.rate, shape: inTime(field, lengthAfter(config, field)) }
  },
  create(config, field, host) {
    const filters = new Map<number, SincFilter>()
    return (given) => {
      const sound = floatsOf(given)
      const rate = sound instanceof Clip && !field.opaque ? sound.sampleRate : givenRate(config, field)
      if (rate === config.rate) return sound
      const shape = sound.shape.with(-1, resampledLength(sound.shape.at(-1)!, rate, config.rate))
      host.checkSize('float32', shape)
      if (!filters.has(rate)) {
        const filter = sincShape(rate, config.rate, config)
        host.checkSize('float32', [filter.to, filter.taps])
        filters.set(rate, sincFilter(filter, config))
      }
      return host.resample(sound, filters.get(rate)!, shape)
    }
  },
  realShape: (config, field) => (real) => real.with(-1, lengthAfter(config, field)(real.at(-1)!)),
  torch(config, field) {
    const keywords = {
      new_freq: config.rate,
      orig_freq: config.origFreq ?? field.sampleRate,
      resampling_method: unless(config.resamplingMethod, 'sinc_interp_hann'),
      lowpass_filter_width: unless(config.lowpassFilterWidth, 6),
      rolloff: unless(config.rolloff, 0.99),
      beta: config.beta,
    }
    return { on: 'value', code: call('audio.Resample', [], keywords) }
  },
  start: () => ({ rate: 16_000 }),
})
