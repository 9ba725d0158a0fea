import type { Field } from '../../../../engine/dataset/sample.js'
import { opFor, type OpConfig } from '../../../../engine/ops/registry.js'
import type { Config, Settings } from '../../../../engine/config/schema.js'
import type { ChannelStatistics } from '../../../../engine/inspect/statistics/statistics-types.js'

type Transforms = Settings['transforms']

function rounded(value: number): number {
  return Number(value.toPrecision(6))
}

/** A field's ops on either side of its `normalize`, or of the place for one. */
function aroundNormalize(transforms: Transforms, field: string): [before: OpConfig[], after: OpConfig[]] {
  const ops = Object.hasOwn(transforms, field) ? transforms[field] : []
  const existing = ops.findIndex(({ op }) => op === 'normalize')
  const at = existing < 0 ? ops.findLastIndex((config) => opFor(config).place !== 'finishing') + 1 : existing
  return [ops.slice(0, at), ops.slice(existing < 0 ? at : at + 1)]
}

function placeNormalize(transforms: Transforms, field: string, normalize: OpConfig<'normalize'>): Transforms {
  const [before, after] = aroundNormalize(transforms, field)
  return { ...transforms, [field]: [...before, normalize, ...after] }
}

/** An op, in any split, after which `normalize` would no longer see values like the stored ones. */
export function rescalingOp({ transforms, splits }: Config, { name, kind }: Field): string | undefined {
  const rescales = (config: OpConfig): boolean =>
    config.op === 'cast'
      ? kind === 'audio' && config.dtype.includes('int')
      : ['melSpectrogram', 'amplitudeToDB', 'module'].includes(config.op)
  return [transforms, ...Object.values(splits).map((override) => override.transforms ?? {})]
    .flatMap((each) => aroundNormalize(each, name)[0])
    .find(rescales)?.op
}

/** Sets a field's `normalize` in every split: a model must be evaluated on the scale that it was trained on. */
export function withNormalize(
  config: Config,
  { name: field, kind, dtype }: Field,
  { mean, std }: ChannelStatistics,
): Config {
  // A channel that never varies is only centred.
  const normalize = {
    op: 'normalize' as const,
    mean: mean.map(rounded),
    std: std.map((spread) => rounded(spread) || 1),
    // Only an 8-bit image's statistics are measured on values divided by 255.
    ...(!(kind === 'image' && dtype === 'uint8') && { scale: false }),
  }
  const splits = Object.entries(config.splits).map(([name, { ...override }]) => {
    override.transforms &&= placeNormalize(override.transforms, field, normalize)
    return [name, override] as const
  })
  return {
    ...config,
    transforms: placeNormalize(config.transforms, field, normalize),
    splits: Object.fromEntries(splits),
  }
}
