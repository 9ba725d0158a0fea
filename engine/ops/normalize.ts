import type { OpConfig } from './registry.js'
import { plural } from '../errors/wording.js'
import { Tensor } from '../tensor/tensor.js'
import type { Affine } from './kernels/render.js'
import { asPicture, asTensor, opError, type Op, type OutputField, type Working } from './pipeline/op.js'
import { Picture } from './picture/picture.js'

const { fround } = Math

/** One entry for each channel, where the channels are the first axis. A single entry serves them all. */
function perChannel(config: OpConfig<'normalize'>, channels: number): { mean: number[]; std: number[] } {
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

/** (level ÷ 255 − mean) ÷ std, as one multiplication and one addition. */
export function levelAffine(config: OpConfig<'normalize'>, channels: number): Affine {
  const { mean, std } = perChannel(config, channels)
  return { scale: std.map((spread) => 1 / (255 * spread)), bias: mean.map((centre, at) => -centre / std[at]) }
}

function standardise(config: OpConfig<'normalize'>, tensor: Tensor): Tensor {
  const { mean, std } = perChannel(config, tensor.shape[0] ?? 1)
  const result = tensor.cast('float32')
  const values = result.data
  const run = values.length / mean.length
  for (let channel = 0; channel < mean.length; channel++) {
    const centre = fround(mean[channel])
    const spread = fround(std[channel])
    for (let at = channel * run; at < (channel + 1) * run; at++) values[at] = fround(values[at] - centre) / spread
  }
  return result
}

function holdsLevels(value: Working, field: OutputField): boolean {
  return (
    field.kind === 'image' &&
    (value instanceof Picture ? value.hasLevels : value instanceof Tensor && value.dtype === 'uint8')
  )
}

export const normalize: Op<'normalize'> = {
  takes: 'numbers',
  output(config, field) {
    const [channels = 1] = field.shape
    if (channels !== null && !field.opaque) perChannel(config, channels)
    return { ...field, dtype: 'float32' }
  },
  create(config, field) {
    const affines: Affine[] = []
    return (value) => {
      if (value === null && field.kind === 'number') return null
      if (!holdsLevels(value, field)) return standardise(config, asTensor(value))
      const picture = asPicture(value)
      return picture.withAffine((affines[picture.channels] ??= levelAffine(config, picture.channels)))
    }
  },
}
