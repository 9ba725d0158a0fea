import { z } from 'zod'

const pixels = z.int().min(1).max(16_384)
const size = z.union([pixels, z.tuple([pixels, pixels])]).describe('One side, or [height, width], in pixels.')
const interpolation = z.enum(['bilinear', 'bicubic', 'nearest']).default('bilinear')
const probability = z.number().min(0).max(1).default(0.5).describe('The chance that it applies.')
const margin = z.int().min(0).max(16_384)

function range(bound: z.ZodNumber): z.ZodTuple<[z.ZodNumber, z.ZodNumber], null> {
  return z.tuple([bound, bound]).refine(([low, high]) => low <= high, 'must be [min, max], with min no larger than max')
}

const jitter = z.union([z.number().min(0), range(z.number().min(0))]).default(0)

/** Each op's parameters, under torchvision's names. */
export const opSchemas = {
  resize: z.strictObject({ op: z.literal('resize'), size, interpolation, maxSize: pixels.optional() }),
  centerCrop: z.strictObject({ op: z.literal('centerCrop'), size }),
  randomResizedCrop: z.strictObject({
    op: z.literal('randomResizedCrop'),
    size,
    scale: range(z.number().positive()).default([0.08, 1]),
    ratio: range(z.number().positive()).default([3 / 4, 4 / 3]),
    interpolation,
  }),
  randomCrop: z.strictObject({
    op: z.literal('randomCrop'),
    size,
    padding: z
      .union([margin, z.tuple([margin, margin]), z.tuple([margin, margin, margin, margin])])
      .default(0)
      .describe('All sides, [left and right, top and bottom], or [left, top, right, bottom].'),
    padIfNeeded: z.boolean().default(false),
    fill: z.number().default(0),
    paddingMode: z.enum(['constant', 'edge', 'reflect', 'symmetric']).default('constant'),
  }),
  randomHorizontalFlip: z.strictObject({ op: z.literal('randomHorizontalFlip'), p: probability }),
  randomVerticalFlip: z.strictObject({ op: z.literal('randomVerticalFlip'), p: probability }),
  grayscale: z.strictObject({ op: z.literal('grayscale'), numOutputChannels: z.literal([1, 3]).default(1) }),
  colorJitter: z.strictObject({
    op: z.literal('colorJitter'),
    brightness: jitter,
    contrast: jitter,
    saturation: jitter,
    hue: z.union([z.number().min(0).max(0.5), range(z.number().min(-0.5).max(0.5))]).default(0),
  }),
  normalize: z.strictObject({
    op: z.literal('normalize'),
    mean: z.union([z.number(), z.array(z.number()).min(1)]),
    std: z.union([z.number().positive(), z.array(z.number().positive()).min(1)]),
  }),
  randomErasing: z.strictObject({
    op: z.literal('randomErasing'),
    p: probability,
    scale: range(z.number().min(0).max(1)).default([0.02, 0.33]),
    ratio: range(z.number().positive()).default([0.3, 3.3]),
    value: z.union([z.number(), z.array(z.number()).min(1)]).default(0),
  }),
  cast: z.strictObject({
    op: z.literal('cast'),
    // prettier-ignore
    dtype: z.enum([
      'float32', 'float16', 'bfloat16', 'float64', 'int8', 'int16', 'int32', 'int64',
      'uint8', 'uint16', 'uint32', 'uint64', 'bool',
    ]),
  }),
  padOrTrim: z.strictObject({
    op: z.literal('padOrTrim'),
    length: z.int().min(1),
    axis: z.int().default(-1),
    value: z.number().default(0),
  }),
  tokenize: z.strictObject({
    op: z.literal('tokenize'),
    path: z.string().min(1).describe('A Hugging Face tokenizer.json.'),
    maxLength: z.int().min(1).optional(),
    addSpecialTokens: z.boolean().default(true),
  }),
  module: z.strictObject({
    op: z.literal('module'),
    path: z.string().min(1).describe('An ES module whose default export maps (value, context) to the new value.'),
    options: z.json().optional().describe('Handed to the module as context.options.'),
    training: z.boolean().optional().describe('False in an evaluation split, where the module may not draw.'),
  }),
}

export type OpName = keyof typeof opSchemas
type OpSchema = (typeof opSchemas)[OpName]

export const opSchema = z.discriminatedUnion('op', Object.values(opSchemas) as [OpSchema, ...OpSchema[]])

export type OpConfig<Name extends OpName = OpName> = z.output<(typeof opSchemas)[Name]>
export type OpConfigInput = z.input<typeof opSchema>

const CROP_SHARE = 0.875

function fixedOp(config: OpConfig): OpConfig[] {
  switch (config.op) {
    case 'randomResizedCrop': {
      const widen = (side: number): number => Math.min(16_384, Math.round(side / CROP_SHARE))
      const [height, width] = typeof config.size === 'number' ? [config.size, config.size] : config.size
      const size: number | [number, number] = height === width ? widen(height) : [widen(height), widen(width)]
      return [
        { op: 'resize', size, interpolation: config.interpolation },
        { op: 'centerCrop', size: config.size },
      ]
    }
    case 'randomCrop':
      return [{ op: 'centerCrop', size: config.size }]
    case 'randomHorizontalFlip':
    case 'randomVerticalFlip':
    case 'colorJitter':
    case 'randomErasing':
      return []
    case 'module':
      return [{ ...config, training: false }]
    default:
      return [config]
  }
}

/** What stands in for `ops` in an evaluation split: ops that give the same shape, and draw nothing. */
export function fixedOps(ops: readonly OpConfig[]): OpConfig[] {
  return ops.flatMap(fixedOp)
}
