import fc from 'fast-check'
import { expect, it } from 'vitest'
import { parseConfig } from '../../config/parse.js'
import { open } from '../../formats/testing/datasets.js'
import { openDataset, Tensor, type DataLoaderOptions } from '../../index.js'
import { scanHealth } from '../../inspect/health/scan.js'
import { collect, digest, loaderOf, numbers } from '../../loader/testing/loaders.js'
import { largestDifference, wavFile } from '../../media/testing/clips.js'
import { bareConfig, suggestedConfig } from '../../service/workspace/starting-config.js'
import { scratchFolder } from '../../testing/environment.js'
import { host } from '../host/host.js'
import { fixedOps, opSchema } from '../schemas.js'
import { batchOf } from '../testing/batches.js'
import { warningsUnder } from './rates.js'

const tone = (rate: number, channels = 1, gain = 0.5, hertz = 440) =>
  wavFile(rate, channels, rate / 10, (frame) => gain * Math.sin((2 * Math.PI * hertz * frame) / rate))
const mixed = scratchFolder({
  '0.wav': tone(16_000),
  '1.wav': tone(16_000, 1, 3),
  '2.wav': tone(44_100, 2),
  '3.wav': tone(16_000, 1, 1, 100),
})
const mono = { op: 'mono' }
const resample = { op: 'resample', rate: 8000 }
const mel = { op: 'melSpectrogram', nMels: 8 }
const decibels = { op: 'amplitudeToDB' }
const crop = { op: 'randomTimeCrop', length: 300 }

const clips = await openDataset(mixed)

function loader(ops: object[], options: object = {}) {
  const settings = { transforms: { audio: ops }, workers: 0, batchSize: 4, ...options } as DataLoaderOptions
  return loaderOf(clips, settings)
}

it('resamples each clip from its own rate, from the cache too', async () => {
  const cached = loader([mono, resample], { cache: 'decoded', workers: 1 })
  const [[first], [again]] = [await collect(cached), await collect(cached)]
  const middle = (row: number) => numbers((first.audio as Tensor).row(row)).slice(20, -20)
  expect(largestDifference(middle(0), middle(2))).toBeLessThan(1e-3)
  expect(digest(again)).toBe(digest(first))
})

it.each([[[mono, mel]], [[crop, resample]], [[{ ...resample, origFreq: 16_000 }]]])(
  'stops at another rate unless resample comes first: %j',
  async (ops) => {
    const batches = collect(loader(ops, { onError: 'skip' }))
    await expect(batches).rejects.toMatchObject({ code: 'MEDIA_MIXED', message: expect.stringContaining('"resample"') })
  },
)

it.each<[object[], RegExp]>([
  [[resample, { ...mel, sampleRate: 16_000 }], /"sampleRate" is 16,000 Hz, and the sound is at 8,000 Hz/],
  [[{ ...resample, origFreq: 44_100 }], /"origFreq" is 44,100 Hz/],
  [[{ op: 'randomApply', transforms: [resample] }], /differ in their rate by chance/],
  [[mel, { op: 'randomApply', transforms: [decibels] }], /differ in their scale by chance/],
  [[mel, resample], /needs a waveform/],
  [[decibels], /after "melSpectrogram"/],
  [[mel, decibels, decibels], /in decibels already/],
  [[{ op: 'frequencyMasking', freqMaskParam: 2 }], /needs a spectrogram/],
  [[{ op: 'cast', dtype: 'int16' }, mel], /needs floats/],
  [[{ ...mel, winLength: 401 }], /Raise "nFft"/],
  [[{ ...mel, fMin: 8000 }], /Lower "fMin"/],
  [[{ ...mel, nFft: 4096 }], /1,600 frames, and "nFft" needs at least 2,049/],
  [[{ op: 'padOrTrim', length: 2000 }, crop], /would move the padding/],
])('refuses %j', async (ops, message) => {
  await expect(async () => collect(loader(ops, { batchSize: 1, collate: { kind: 'pad' } }))).rejects.toThrow(message)
})

it('takes bare numbers once it is told their rate', async () => {
  const through = (op: object) => batchOf([{ x: new Float32Array(800) }], { transforms: { x: [op] } })
  await expect(through(mel)).rejects.toThrow(/rate is not known.\nSet "sampleRate"/)
  await expect(through(resample)).rejects.toThrow(/Set "origFreq"/)
  expect((await through({ ...mel, sampleRate: 8000 })).x).toMatchObject({ shape: [1, 8, 5] })
  expect((await through({ ...resample, origFreq: 16_000 })).x).toMatchObject({ shape: [1, 400] })
})

it('evaluates on the start of a clip, with no masks', () => {
  const ops = [crop, mel, { op: 'timeMasking', timeMaskParam: 3 }, { op: 'frequencyMasking', freqMaskParam: 3 }]
  expect(fixedOps(opSchema.array().parse(ops))).toMatchObject([{ op: 'padOrTrim', length: 300 }, mel])
})

it('transforms any number of frames as the definition does', () => {
  const property = fc.property(fc.integer({ min: 2, max: 200 }), fc.nat(1000), (nFft, seed) => {
    const sound = Float32Array.from({ length: nFft + 4 }, (_, at) => Math.sin(seed + at * at))
    const bins = (nFft >> 1) + 1
    const spans = Int32Array.from({ length: 2 * bins }, (_, at) => (at % 2 ? 1 : at / 2))
    const [window, weights] = [nFft, bins].map((length) => new Float32Array(length).fill(1))
    const framing = { nFft, winLength: nFft, hopLength: 1, pad: 0, center: false, normalized: false }
    const analyse = host.melAnalyser({ ...framing, padMode: 'constant', window, power: 1, bands: { spans, weights } })
    const expected = Array.from({ length: 5 * bins }, (_, at) => {
      const sum = (wave: (angle: number) => number) =>
        sound
          .subarray(at % 5, (at % 5) + nFft)
          .reduce((total, value, frame) => total + value * wave((2 * Math.PI * frame * Math.floor(at / 5)) / nFft), 0)
      return Math.hypot(sum(Math.cos), sum(Math.sin))
    })
    expect(largestDifference(analyse(Tensor.from('float32', sound), [bins, 5]).data, expected)).toBeLessThan(1e-4)
  })
  fc.assert(property, { seed: 1, numRuns: 60 })
})

it('takes the logarithm of any float', () => {
  const property = fc.property(fc.float32Array({ minLength: 1 }), (values) => {
    const decibels = Tensor.from('float32', values)
    host.logarithm(decibels, 1e-10, 10)
    decibels.data.forEach((actual, at) => {
      const expected = 10 * Math.log10(Math.max(values[at], 1e-10))
      if (Number.isFinite(expected)) expect(actual).toBeCloseTo(expected, 3)
      else expect(actual).toBe(expected)
    })
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})

it('warns of mixed rates until the ops resample them', async () => {
  const { warnings } = await open(mixed)
  expect(warningsUnder({ audio: [mono] }, warnings)).toEqual([expect.stringContaining('16,000 Hz, 44,100 Hz')])
  expect(warningsUnder({ audio: [mono, resample] }, [...warnings, 'Another.'])).toEqual(['Another.'])
})

it('starts a config that makes clips alike, and finds clipping, and odd rates and channels', async () => {
  const source = await open(mixed)
  const config = suggestedConfig(bareConfig(mixed), source, 'train')
  expect(config.transforms.audio).toMatchObject([mono, { op: 'resample', rate: 16_000 }])
  const found = async (given: typeof config) =>
    (await scanHealth(source, { config: given })).findings.map(({ kind, key }) => `${kind} ${key}`)
  expect(await found(config)).toEqual(['clipping 1.wav', 'odd-channels 2.wav', 'odd-sample-rate 2.wav'])
  const unresampled = parseConfig({ ...config, transforms: {} })
  expect(await found(unresampled)).toEqual(['mixed-media 2.wav', 'clipping 1.wav', 'odd-channels 2.wav'])
})
