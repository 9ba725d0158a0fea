import { parseConfig } from '../../config/parse.js'
import { CONFIG_VERSION, type Config, type SettingsInput } from '../../config/schema.js'
import type { Field } from '../../dataset/sample.js'
import type { Source } from '../../formats/source.js'
import { isFixedShape } from '../../tensor/shape.js'

const IMAGENET = { op: 'normalize' as const, mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] }

export function bareConfig(path: string): Config {
  return parseConfig({ version: CONFIG_VERSION, dataset: { path } })
}

/** The usual ImageNet recipe for photos of varied sizes, and padding for anything else that would not stack. */
export function suggestedConfig({ dataset }: Config, source: Source, trainingSplit: string): Config {
  const varied = source.splits[trainingSplit].fields.filter(({ shape }) => !isFixedShape(shape))
  const photos = varied.filter(({ kind }) => kind === 'image')
  const pipeline = (ops: NonNullable<SettingsInput['transforms']>[string]): SettingsInput['transforms'] =>
    Object.fromEntries(photos.map(({ name, shape }: Field) => [name, shape[0] === 3 ? [...ops, IMAGENET] : ops]))
  const evaluation = {
    sampler: { kind: 'sequential' },
    ...(photos.length > 0 && {
      transforms: pipeline([
        { op: 'resize', size: 256 },
        { op: 'centerCrop', size: 224 },
      ]),
    }),
  }
  // Random crops of two images in one sample would not line up unless one follows the other, which only the user knows.
  const training =
    photos.length === 1
      ? pipeline([{ op: 'randomResizedCrop', size: 224 }, { op: 'randomHorizontalFlip' }])
      : evaluation.transforms
  const otherSplits = Object.keys(source.splits).filter((split) => split !== trainingSplit)
  return parseConfig({
    version: CONFIG_VERSION,
    dataset,
    transforms: training,
    sampler: { kind: 'shuffle' },
    collate: { kind: varied.some(({ kind }) => kind === 'audio' || kind === 'tensor') ? 'pad' : 'stack' },
    splits: Object.fromEntries(otherSplits.map((split) => [split, evaluation])),
  })
}
