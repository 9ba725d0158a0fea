import { call } from '../codegen/literals.js'
import { bound, unless } from '../codegen/python-code.js'
import { plural } from '../errors/wording.js'
import { isFloat, isInteger } from '../tensor/dtype.js'
import type { Tensor } from '../tensor/tensor.js'
import type { Affine } from './kernels/render.js'
import { defineOp, misfit, opError, type OutputField } from './pipeline/op.js'
import type { ConfigOf, SchemaKit } from './pipeline/schema-kit.js'

const { fround } = Math

const schema = ({ z }: SchemaKit) =>
  z.strictObject({
    op: z.literal('normalize'),
    mean: z.union([z.number(), z.array(z.number()).min(1)]),
    std: z.union([z.number().positive(), z.array(z.number().positive()).min(1)]),
    scale: z
      .union([z.boolean(), z.number().positive()])
      .optional()
      .describe('Whether to divide by 255 first, or another number to divide by. By default, true for an 8-bit image.'),
  })

type Config = ConfigOf<typeof schema>

/** Values with a mean and a spread of at most 1 do not average this much. */
const LARGE_AVERAGE = 8
/** Means from here to 255 are those of 8-bit levels. */
const LOWEST_LEVEL_MEAN = 16
/** A vector this long may be a flattened picture. */
const FEWEST_PIXELS = 64

/** The range of values that the statistics were evidently measured on. */
function meantFor({ mean, std }: Config): 'unit' | 'levels' | undefined {
  const means = [mean].flat()
  if ([...means, std].flat().every((value) => Math.abs(value) <= 1)) return 'unit'
  return means.every((value) => value >= LOWEST_LEVEL_MEAN && value <= 255) ? 'levels' : undefined
}

function changesNothing({ mean, std }: Config): boolean {
  return [mean].flat().every((value) => value === 0) && [std].flat().every((value) => value === 1)
}

function holdsLevels({ dtype, castFrom }: OutputField): boolean {
  const stored = castFrom ?? dtype
  return stored === 'uint8' || stored === 'uint16'
}

/** A table's columns each have their own scale, so one row's values prove nothing. */
function holdsColumns({ mean, std }: Config, field: OutputField): boolean {
  const { shape } = field
  if (shape.length !== 1) return shape.length === 0
  return [mean, std].flat().length > 2 || ((shape[0] ?? FEWEST_PIXELS) < FEWEST_PIXELS && !holdsLevels(field))
}

function isEightBitImage({ kind, dtype, castFrom }: OutputField): boolean {
  return kind === 'image' && (castFrom ?? dtype) === 'uint8'
}

function tooLarge(values: string, divisor: boolean | number): Error {
  return misfit(
    `"mean" and "std" suit values up to 1, and ${values}.\n` +
      `Set "scale" to ${divisor} to divide by ${divisor === true ? 255 : divisor} first, or to false to use the values as they are.`,
  )
}

/** What the values are divided by first. With no `scale`, it refuses statistics that do not fit the field. */
function divisorOf(config: Config, field: OutputField): number {
  const { scale } = config
  if (scale !== undefined) return typeof scale === 'number' ? scale : scale ? 255 : 1
  if (field.normalized) {
    throw misfit('the field is normalized already.\nRemove one of the two, or set "scale" to false on the second.')
  }
  const unit = meantFor(config) === 'unit'
  if (isEightBitImage(field)) {
    if (unit) return 255
    throw misfit(
      'an image is divided by 255 first, and "mean" or "std" is above 1.\n' +
        'Set "scale" to false if they were measured on levels from 0 to 255, or to true to divide all the same.',
    )
  }
  const stored = field.castFrom ?? field.dtype
  const isFlatPicture = holdsLevels(field) && !holdsColumns(config, field) && !changesNothing(config)
  if (!unit || !isInteger(stored) || (field.shape.length < 2 && !isFlatPicture)) return 1
  throw tooLarge(`the field holds ${stored} values`, stored === 'uint16' ? 65_535 : true)
}

/** What each sample's values must bear out, where the field's dtype does not tell their range. */
function expectedRange(config: Config, field: OutputField): ReturnType<typeof meantFor> {
  const settled = config.scale !== undefined || isEightBitImage(field) || changesNothing(config)
  return settled || holdsColumns(config, field) ? undefined : meantFor(config)
}

function checkRange(values: Float32Array, signed: boolean, expected: 'unit' | 'levels'): void {
  let [sum, low, high, fractions] = [0, Infinity, -Infinity, false]
  for (let at = 0; at < values.length; at++) {
    const value = values[at]
    sum += Math.abs(value)
    low = Math.min(low, value)
    high = Math.max(high, value)
    fractions ||= value > 0 && value < 1
  }
  // Signed floats are measurements, among which an outlier proves nothing.
  if (signed && low < 0) return
  if (expected === 'unit' && sum > LARGE_AVERAGE * values.length) throw tooLarge(`this sample's reach ${high}`, true)
  if (expected === 'levels' && sum > 255 * LARGE_AVERAGE * values.length) {
    throw misfit(
      `"mean" suits levels from 0 to 255, and this sample's reach ${high}.\n` +
        'Set "scale" to the number to divide by first, 257 for 16 bits, or to false to use the values as they are.',
    )
  }
  if (expected === 'levels' && high <= 1 && fractions) {
    throw misfit(
      `"mean" suits levels from 0 to 255, and this sample's values are at most 1.\n` +
        'Divide "mean" and "std" by 255, or set "scale" to false to use them as they are.',
    )
  }
}

/** One entry for each channel, where the channels are the first axis. A single entry serves them all. */
function perChannel(config: Config, channels: number): { mean: number[]; std: number[] } {
  const expand = (key: 'mean' | 'std'): number[] => {
    const given = [config[key]].flat()
    if (given.length === channels) return given
    if (given.length === 1) return Array<number>(channels).fill(given[0])
    throw opError(
      `"${key}" has ${given.length} values, and the field has ${plural(channels, 'channel')}.\nGive one value, or one for each.`,
    )
  }
  return { mean: expand('mean'), std: expand('std') }
}

/** (value ÷ divisor − mean) ÷ std, as one multiplication and one addition. */
function affine(config: Config, field: OutputField, channels: number): Affine {
  const divisor = divisorOf(config, field)
  const { mean, std } = perChannel(config, channels)
  return { scale: std.map((spread) => 1 / (divisor * spread)), bias: mean.map((centre, at) => -centre / std[at]) }
}

/** Makes the work for tensors of one dtype, rank and number of channels. */
function standardiser(config: Config, field: OutputField, channels: number): (tensor: Tensor) => Tensor {
  const { mean, std } = perChannel(config, channels)
  // Levels are rounded as the kernel rounds them, so that a cast beforehand changes no bit.
  const levels = (isEightBitImage(field) || divisorOf(config, field) !== 1) && affine(config, field, channels)
  const expected = expectedRange(config, field)
  return (tensor) => {
    const result = tensor.cast('float32')
    const values = result.data
    if (expected) checkRange(values, isFloat(tensor.dtype), expected)
    const run = values.length / channels
    for (let channel = 0; channel < channels; channel++) {
      const first = fround(levels ? levels.scale[channel] : mean[channel])
      const second = fround(levels ? levels.bias[channel] : std[channel])
      for (let at = channel * run; at < (channel + 1) * run; at++) {
        values[at] = levels ? fround(values[at] * first) + second : fround(values[at] - first) / second
      }
    }
    return result
  }
}

export const normalize = defineOp({
  schema,
  takes: 'numbers',
  spoilsMasks: true,
  output(config, field) {
    const [channels = 1] = field.shape
    if (channels !== null && !field.opaque) perChannel(config, channels)
    if (field.normalized || !field.opaque) divisorOf(config, field)
    return { ...field, dtype: 'float32', castFrom: undefined, normalized: true }
  },
  create(config, field) {
    const made = new Map<string, (tensor: Tensor) => Tensor>()
    const isUniform = [config.mean, config.std].flat().length === 2
    return (tensor) => {
      const { dtype, shape } = tensor
      const channels = isUniform ? 1 : (shape[0] ?? 1)
      const key = `${dtype} ${shape.length} ${channels}`
      if (!made.has(key)) made.set(key, standardiser(config, { ...field, dtype, shape: [...shape] }, channels))
      return made.get(key)!(tensor)
    }
  },
  affine,
  torch(config, field) {
    const moments = { mean: [config.mean].flat(), std: [config.std].flat() }
    const divisor = divisorOf(config, field)
    if (field.kind === 'image' && field.dtype === 'uint8' && divisor === 255) {
      return { on: 'unit planes', code: call('transforms.Normalize', [], moments) }
    }
    const keywords = {
      ...moments,
      divisor: unless(divisor, 1),
      expected: expectedRange(config, field.opaque ? { ...field, shape: [null, null] } : field),
    }
    return { on: 'value', code: bound('ops.standardise', keywords) }
  },
  start(field) {
    if (field?.kind !== 'image') return { mean: 0, std: 1, scale: false }
    const moments =
      field.shape[0] === 3 ? { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] } : { mean: 0.5, std: 0.5 }
    return field.dtype === 'uint16' ? { ...moments, scale: 65_535 } : moments
  },
  place: 'finishing',
})
