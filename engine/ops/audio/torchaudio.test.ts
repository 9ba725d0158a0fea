import { readdirSync } from 'node:fs'
import path from 'node:path'
import { beforeAll, describe, expect, it } from 'vitest'
import { parseConfig } from '../../config/parse.js'
import { buildExport } from '../../export/build.js'
import { saveExport } from '../../export/save.js'
import { open } from '../../formats/testing/datasets.js'
import { openDataset, type DataLoaderOptions, type Tensor } from '../../index.js'
import { collect, loaderOf, numbers } from '../../loader/testing/loaders.js'
import { readFlac } from '../../media/audio/flac-blocks.js'
import { encodedClips, largestDifference, wavFile } from '../../media/testing/clips.js'
import { sampleSeed } from '../../sampling/seed.js'
import { python, run, scratchFolder, warmPython } from '../../testing/environment.js'

type Op = { op: string } & Record<string, unknown>
type Plain = { shape: number[]; values: number[] }
type Result = { torchaudio: Plain[]; batch: Record<string, Plain>; rates: object; error?: string }

const chirp = (frame: number, channel: number) =>
  0.4 * Math.sin((frame * frame) / (5000 + 900 * channel)) + 0.1 * Math.sin(frame * frame * 12.9898)
const stereo = scratchFolder({ '0.wav': wavFile(16_000, 2, 3001, chirp), '1.wav': wavFile(16_000, 2, 1700, chirp) })
const mixed = scratchFolder({
  '0.wav': wavFile(44_100, 2, 4000, chirp),
  '1.wav': wavFile(8000, 1, 900, chirp),
  '2.wav': wavFile(16_000, 1, 1500, chirp),
})

const mel = (options = {}) => ({ op: 'melSpectrogram', nMels: 20, ...options })
const decibels = { op: 'amplitudeToDB' }
const CASES: [folder: string, ...ops: Op[]][] = [
  [stereo, { op: 'mono' }],
  [stereo, { op: 'resample', rate: 22_050 }],
  [stereo, { op: 'resample', rate: 8000, resamplingMethod: 'sinc_interp_kaiser', lowpassFilterWidth: 16 }],
  [stereo, { op: 'resample', rate: 12_000, resamplingMethod: 'sinc_interp_kaiser', beta: 6, rolloff: 0.9 }],
  [mixed, { op: 'mono' }, { op: 'resample', rate: 16_000 }],
  [mixed, { op: 'resample', rate: 12_000 }, { op: 'mono' }, mel(), decibels],
  [stereo, { op: 'randomTimeCrop', length: 2000 }],
  [stereo, { op: 'melSpectrogram' }, decibels],
  [
    stereo,
    mel({ nFft: 512, winLength: 400, hopLength: 160, fMin: 20, fMax: 7600, norm: 'slaney', melScale: 'slaney' }),
  ],
  [stereo, mel({ nFft: 441, power: 1, normalized: true, padMode: 'constant' }), { ...decibels, stype: 'magnitude' }],
  [stereo, mel({ nFft: 202, winLength: 51, power: 1.5, normalized: 'frame_length', center: false, pad: 7 })],
  [stereo, mel({ nFft: 1024, padMode: 'circular', pad: 3 }), { ...decibels, topDb: 15 }],
  [stereo, mel({ nFft: 60, nMels: 5, hopLength: 333, padMode: 'replicate' })],
  [stereo, mel(), decibels, { op: 'frequencyMasking', freqMaskParam: 9 }, { op: 'timeMasking', timeMaskParam: 40 }],
  [stereo, mel(), decibels, { op: 'timeMasking', timeMaskParam: 12, p: 0.5, iidMasks: true, maskValue: -80 }],
  [stereo, mel(), { op: 'randomTimeCrop', length: 12 }, { op: 'frequencyMasking', freqMaskParam: 15, iidMasks: true }],
  [stereo, { op: 'padOrTrim', length: 2400 }, { op: 'resample', rate: 8000 }, mel({ hopLength: 50 }), decibels],
]

/** As docs/reference/ops.md states them. */
function toleranceOf(ops: Op[], { values }: Plain) {
  if (ops.some(({ op }) => op === 'amplitudeToDB')) return 0.01
  return ops.some(({ op }) => op === 'melSpectrogram') ? 1e-4 * Math.max(...values) : 1e-5
}

/** Opening a folder starts a thread, so each is opened once. */
function once<Opened>(opener: (folder: string) => Opened) {
  const opened = new Map<string, Opened>()
  return (folder: string) => opened.get(folder) ?? opened.set(folder, opener(folder)).get(folder)!
}
const [sourceAt, datasetAt] = [once(open), once(openDataset)]

const settingsOf = (ops: Op[]) =>
  ({ transforms: { audio: ops }, collate: { kind: 'pad' }, batchSize: 32, workers: 0, seed: 5 }) as DataLoaderOptions

describe.skipIf(!python)('audio ops', () => {
  let clips: ReturnType<typeof encodedClips>
  let results: Result[]
  let others: [string, string, object?][]

  beforeAll(async () => {
    clips = encodedClips()
    const each = ['16.flac', '16k.mp3', '16k.ogg', '16k.opus']
    const harmed = each.flatMap((name) => {
      const bytes = clips.file(name)
      const flipped = Buffer.from(bytes).fill(bytes.at(-300)! ^ 1, bytes.length - 300, bytes.length - 299)
      return [bytes.subarray(0, -40), flipped].map((one, at) => [`${at}-${name}`, one])
    })
    const piped = clips.file('16.flac').fill(0, 22, 26)
    harmed.push(
      ['cut-piped.flac', piped.subarray(0, piped.length - readFlac(piped).blocks.at(-1)!.length + 3)],
      ['joined.flac', Buffer.concat([clips.file('16.flac'), clips.file('16.flac')])],
    )
    const bare = clips.file('16k.mp3')
    const whole = {
      ...Object.fromEntries(each.map((name) => [name, clips.file(name)])),
      'headless.mp3': bare.subarray(bare.indexOf(bare.subarray(0, 2), 100)),
      'piped.flac': Buffer.concat([piped, Buffer.from('TAG'.padEnd(128, 'x'))]),
    }
    others = [
      ['codecs', scratchFolder({ ...whole, ...Object.fromEntries(harmed) }), { onError: 'skip' }],
      ['unresampled', mixed, { onError: 'skip' }],
    ]
    const cases = []
    for (const [folder, ops, more] of [
      ...CASES.map(([folder, ...ops]) => [folder, ops] as const),
      ...others.map(([, folder, more]) => [folder, [] as Op[], more] as const),
    ]) {
      const out = scratchFolder()
      const config = parseConfig({ version: 1, dataset: { path: folder }, ...settingsOf(ops), ...more })
      await saveExport(await buildExport(config, await sourceAt(folder), { target: 'pytorch', folder: out }), out)
      const files = more ? [] : readdirSync(folder).map((name) => path.join(folder, name))
      cases.push({ ops, files, seeds: files.map((_, at) => sampleSeed(5, 0, at, 0)), script: `${out}/loader.py` })
    }
    const script = path.join(import.meta.dirname, 'testing/torchaudio_cases.py')
    const { status, stdout, stderr } = run(warmPython, [script], { input: JSON.stringify(cases) })
    expect(status, stderr).toBe(0)
    results = JSON.parse(stdout)
  })

  async function expectAsExported(folder: string, options: DataLoaderOptions, result: Result, tolerance: number) {
    const [batch] = await collect(loaderOf(await datasetAt(folder), options))
    expect(result.error).toBeUndefined()
    expect(Object.keys(result.batch).sort()).toEqual(Object.keys(batch).sort())
    for (const [name, { shape, values }] of Object.entries(result.batch)) {
      expect((batch[name] as Tensor).shape, name).toEqual(shape)
      expect(largestDifference(numbers(batch[name]), values), name).toBeLessThanOrEqual(tolerance)
    }
    return batch
  }

  it.each(CASES.map(([, ...ops], at) => [JSON.stringify(ops), at] as const))(
    'equal torchaudio, here and in the export: %s',
    async (_, at) => {
      const [[folder, ...ops], { torchaudio }] = [CASES[at], results[at]]
      const batch = await expectAsExported(folder, settingsOf(ops), results[at], toleranceOf(ops, torchaudio[0]))
      torchaudio.forEach((expected, row) => {
        const padded = (batch.audio as Tensor).row(row)
        const [width, real] = [padded.shape.at(-1)!, expected.shape.at(-1)!]
        expect(padded.shape.slice(0, -1)).toEqual(expected.shape.slice(0, -1))
        if (!ops.some(({ length }) => length)) expect(numbers(batch.audio__lengths)[row]).toBe(real)
        const values = numbers(padded).filter((_value, place) => place % width < real)
        expect(largestDifference(values, expected.values)).toBeLessThanOrEqual(toleranceOf(ops, expected))
      })
    },
  )

  it('counts the real columns of a clip that was padded first, and tells the rate that comes out', () => {
    const { batch, rates } = results[CASES.length - 1]
    expect([batch.audio__lengths.values, rates]).toEqual([[1 + 1200 / 50, 1 + 850 / 50], { audio: 8000 }])
  })

  it('decodes the same in the export, and skips the same damaged files', async () => {
    const [, folder, more] = others[0]
    const batch = await expectAsExported(folder, { ...settingsOf([]), ...more }, results[CASES.length], 1e-4)
    expect((batch.audio as Tensor).shape[0]).toBe(6)
  })

  it('stops in the export too at mixed rates that are not resampled', () => {
    expect(results.at(-1)!.error).toMatch(/^MEDIA_MIXED .*"resample"/)
  })
})
