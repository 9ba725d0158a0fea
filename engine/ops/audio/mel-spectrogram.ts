import { call } from '../../codegen/literals.js'
import { unless } from '../../codegen/python-code.js'
import { formatCount } from '../../errors/wording.js'
import { defineOp, opError, type OutputField } from '../pipeline/op.js'
import type { ConfigOf, SchemaKit } from '../pipeline/schema-kit.js'
import { columnsOf, windowOf, type Framing } from './framing.js'
import { melBands } from './mel-bands.js'
import { rateOf } from './rates.js'
import { asWaveform, floatsOf, inTime } from './sound.js'

const LONGEST_FFT = 2 ** 15

const schema = ({ z, hertz }: SchemaKit) =>
  z.strictObject({
    op: z.literal('melSpectrogram'),
    nFft: z.int().min(2).max(LONGEST_FFT).default(400).describe('The frames in each Fourier transform.'),
    winLength: z.int().min(2).optional().describe('The frames in the Hann window. By default, nFft.'),
    hopLength: z.int().min(1).optional().describe('The frames between columns. By default, half of winLength.'),
    nMels: z.int().min(1).max(LONGEST_FFT).default(128).describe('The number of frequency bands.'),
    fMin: z.number().min(0).default(0).describe('The lowest frequency, in hertz.'),
    fMax: z.number().positive().optional().describe('The highest frequency. By default, half the sample rate.'),
    power: z.number().positive().default(2).describe('1 for magnitudes, and 2 for power.'),
    normalized: z.union([z.boolean(), z.enum(['window', 'frame_length'])]).default(false),
    center: z.boolean().default(true).describe('Pads both ends, so that each column is centred on its time.'),
    padMode: z.enum(['reflect', 'constant', 'replicate', 'circular']).default('reflect'),
    pad: z.int().min(0).default(0).describe('Frames of silence to add at both ends.'),
    norm: z.enum(['slaney']).nullish().describe('Gives each band the same area.'),
    melScale: z.enum(['htk', 'slaney']).default('htk'),
    sampleRate: hertz.optional().describe("For bare numbers, their rate. By default, the field's."),
  })

type Config = ConfigOf<typeof schema>
type Settled = Config & Framing & { fMax: number; sampleRate: number }

function settle(config: Config, field: OutputField): Settled {
  const sampleRate = rateOf(field, 'sampleRate', config.sampleRate)
  const { nFft, fMin, winLength = nFft, hopLength = winLength >> 1, fMax = sampleRate >> 1 } = config
  if (winLength > nFft) throw opError(`"winLength" is ${winLength}, and "nFft" only ${nFft}.\nRaise "nFft".`)
  if (fMin >= fMax) throw opError(`"fMin" is ${fMin} Hz, and the bands end at ${fMax} Hz.\nLower "fMin".`)
  return { ...config, sampleRate, winLength, hopLength, fMax }
}

/** Where torch would fail too. */
function checkLength(frames: number, { nFft, pad, center, padMode }: Settled): void {
  const half = nFft >> 1
  const toPad = { reflect: half + 1, circular: half, replicate: 1, constant: nFft % 2 }[padMode]
  const least = (center ? toPad : nFft) - 2 * pad
  if (frames >= least) return
  throw opError(
    `the clip has ${formatCount(frames)} frames, and "nFft" needs at least ${formatCount(least)}.\n` +
      'Put "padOrTrim" before it, or exclude the clip.',
  )
}

export const melSpectrogram = defineOp({
  schema,
  takes: 'numbers',
  output(config, field) {
    const waveform = asWaveform(field)
    const settled = settle(config, field)
    const { nMels, sampleRate, hopLength, fMin, fMax, power } = settled
    const columns = (frames: number): number => {
      checkLength(frames, settled)
      return columnsOf(frames, settled)
    }
    // Axes that were counted from the end would otherwise slip by the new one.
    const time = field.shape.length - 1
    const paddedAlong = field.paddedAlong?.map((axis) => (axis === time ? -1 : axis < -1 ? axis - 1 : axis))
    return {
      ...waveform,
      sampleRate,
      paddedAlong,
      normalized: undefined,
      shape: inTime(field, columns, nMels),
      spectrogram: { hopLength, fMin, fMax, power },
    }
  },
  create(config, field, host) {
    const settled = settle(config, field)
    const analyse = host.melAnalyser({ ...settled, window: windowOf(settled), bands: melBands(settled) })
    return (given, context) => {
      const sound = floatsOf(given)
      const frames = sound.shape.at(-1)!
      checkLength(frames, settled)
      const shape = [...sound.shape.slice(0, -1), settled.nMels, columnsOf(frames, settled)]
      host.checkSize('float32', shape)
      context.heard = { sound, start: 0 }
      return analyse(sound, shape)
    }
  },
  realShape(config, field) {
    const settled = settle(config, field)
    return (real) => [...real.slice(0, -1), settled.nMels, real.at(-1)! && columnsOf(real.at(-1)!, settled)]
  },
  torch(config, field) {
    const { sampleRate, nFft, winLength, hopLength, nMels, fMax } = settle(config, field)
    const keywords = {
      sample_rate: sampleRate,
      n_fft: nFft,
      win_length: winLength,
      hop_length: hopLength,
      n_mels: nMels,
      f_max: fMax,
      f_min: unless(config.fMin, 0),
      pad: unless(config.pad, 0),
      power: unless(config.power, 2),
      normalized: unless(config.normalized, false),
      center: unless(config.center, true),
      pad_mode: unless(config.padMode, 'reflect'),
      norm: config.norm ?? undefined,
      mel_scale: unless(config.melScale, 'htk'),
    }
    return { on: 'value', code: call('audio.MelSpectrogram', [], keywords) }
  },
  start: () => ({ hopLength: 160, nMels: 80 }),
})
