import path from 'node:path'
import type { ConfigInput } from '../../../config/schema.js'
import { scratchFolder } from '../../../testing/environment.js'

function pattern(length: number, seed: number): Uint8Array {
  return Uint8Array.from({ length }, (_, at) => Math.imul(at + seed, at + 2654435761) >>> 13)
}

/** Eleven small images, each of another size. */
function oddImages(): string {
  const files = Array.from({ length: 11 }, (_, number) => {
    const [width, height] = [3 + 14 * number, 101 - 9 * number]
    const header = Buffer.from(`P6 ${width} ${height} 255\n`)
    return [`class${number % 2}/${number}.ppm`, Buffer.concat([header, pattern(width * height * 3, number)])]
  })
  return scratchFolder(Object.fromEntries(files))
}

function greyImages(): string {
  return scratchFolder({
    'train-images-idx3-ubyte': Buffer.from([0, 0, 8, 3, 0, 0, 0, 10, 0, 0, 0, 9, 0, 0, 0, 7, ...pattern(630, 1)]),
    'train-labels-idx1-ubyte': Buffer.from([0, 0, 8, 1, 0, 0, 0, 10, ...pattern(10, 2).map((label) => label % 3)]),
  })
}

function sequences(): string {
  const rows = Array.from({ length: 10 }, (_, row) => {
    const tokens = [...pattern(1 + ((row * 5) % 7), row)]
    return JSON.stringify({
      tokens,
      weights: tokens.map((token) => token + 0.25),
      pair: [row, -row],
      text: `row ${row}`,
    })
  })
  return path.join(scratchFolder({ 'rows.jsonl': rows.join('\n') }), 'rows.jsonl')
}

type Settings = Omit<ConfigInput, 'version' | 'dataset'>
type Ops = NonNullable<Settings['transforms']>[string]

function config(dataset: string, image: Ops | undefined, settings: Settings = {}): ConfigInput {
  const transforms = image && { image }
  return { version: 1, dataset: { path: dataset }, transforms, sampler: { kind: 'shuffle' }, batchSize: 4, ...settings }
}

const normalize: Ops[number] = { op: 'normalize', mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] }

export function trainingPipeline(dataset: string, size: number, settings?: Settings): ConfigInput {
  return config(dataset, [{ op: 'randomResizedCrop', size }, { op: 'randomHorizontalFlip' }, normalize], settings)
}

/** Pipelines that must give the same bytes on every device. Each one ends in a short batch. */
export const pipelines = {
  'odd sizes to float32': () => trainingPipeline(oddImages(), 33),
  'bicubic and padded crops to float16': () =>
    config(oddImages(), [
      { op: 'resize', size: 21, interpolation: 'bicubic' },
      { op: 'randomCrop', size: [19, 23], padding: 4 },
      { op: 'randomVerticalFlip' },
      normalize,
      { op: 'cast', dtype: 'float16' },
    ]),
  'ops with no shader among those with one': () =>
    config(oddImages(), [
      { op: 'randomResizedCrop', size: 25 },
      { op: 'colorJitter', brightness: 0.4, hue: 0.1 },
      { op: 'resize', size: [15, 17] },
      normalize,
      { op: 'randomErasing' },
    ]),
  'warps and filled padding': () =>
    config(oddImages(), [
      { op: 'randomZoomOut', fill: [123, 117, 104] },
      { op: 'randomRotation', degrees: 30, expand: true },
      { op: 'randomPerspective' },
      { op: 'scaleJitter', targetSize: 30, scaleRange: [0.5, 2] },
      { op: 'letterbox', size: [21, 26] },
      { op: 'pad', padding: 2, paddingMode: 'reflect' },
      normalize,
    ]),
  'colours by chance, and mixed batches': () =>
    config(
      oddImages(),
      [
        { op: 'randomResizedCrop', size: 25 },
        { op: 'randomPhotometricDistort' },
        { op: 'randAugment' },
        { op: 'trivialAugmentWide', interpolation: 'bilinear' },
        { op: 'randomApply', transforms: [{ op: 'gaussianBlur', kernelSize: 5 }, { op: 'randomVerticalFlip' }] },
        { op: 'randomGrayscale', p: 0.3 },
        normalize,
      ],
      { batchTransforms: [{ op: 'mixUp' }, { op: 'cutMix' }] },
    ),
  'noise, and mixed batches': () =>
    config(
      greyImages(),
      [
        { op: 'normalize', mean: 0.5, std: 0.2 },
        { op: 'randomErasing', value: 'random' },
      ],
      {
        batchTransforms: [{ op: 'mixUp' }],
      },
    ),
  'one channel to uint8': () => config(greyImages(), [{ op: 'resize', size: [13, 5] }, { op: 'randomHorizontalFlip' }]),
  'levels that are not divided': () => config(greyImages(), [{ op: 'normalize', mean: 120, std: 60, scale: false }]),
  'a cast before normalize': () =>
    config(greyImages(), [
      { op: 'cast', dtype: 'float32' },
      { op: 'normalize', mean: 0.5, std: 0.2 },
    ]),
  'sequences that an op has padded': () =>
    config(sequences(), undefined, {
      transforms: { tokens: [{ op: 'padOrTrim', length: 5 }] },
      collate: { kind: 'pad' },
    }),
  'padded images': () => config(oddImages(), [normalize], { collate: { kind: 'pad', padValue: -1 } }),
  'stacked and padded sequences': () => config(sequences(), undefined, { collate: { kind: 'pad', padValue: -1 } }),
}

export function onWebGpu(given: ConfigInput): ConfigInput {
  return { ...given, collate: { ...given.collate, device: 'webgpu' } }
}
