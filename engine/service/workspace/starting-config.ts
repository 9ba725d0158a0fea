import { parseConfig } from '../../config/parse.js'
import { CONFIG_VERSION, type Config, type SettingsInput } from '../../config/schema.js'
import { isEvaluation } from '../../config/split-settings.js'
import { isMask, type Field } from '../../dataset/sample.js'
import type { Source } from '../../formats/source.js'
import { isFixedShape } from '../../tensor/shape.js'

type OpInput = NonNullable<SettingsInput['transforms']>[string][number]

const IMAGENET: OpInput = { op: 'normalize', mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] }
const RANDOM_CROP: OpInput[] = [{ op: 'randomResizedCrop', size: 224 }, { op: 'randomHorizontalFlip' }]
const CENTRE_CROP: OpInput[] = [
  { op: 'resize', size: 256 },
  { op: 'centerCrop', size: 224 },
]

/** ImageNet's statistics describe 8-bit colour photos and nothing else. */
function scaling({ dtype, shape }: Field): OpInput[] {
  return dtype === 'uint8' && shape[0] === 3 ? [IMAGENET] : []
}

export function bareConfig(path: string): Config {
  return parseConfig({ version: CONFIG_VERSION, dataset: { path } })
}

/** The usual ImageNet recipe for photos of varied sizes, and padding for anything else that would not stack. */
export function suggestedConfig({ dataset, decode }: Config, source: Source, trainingSplit: string): Config {
  const varied = source.splits[trainingSplit].fields.filter(({ shape }) => !isFixedShape(shape))
  // Masks follow their photo by themselves.
  const photos = varied.filter((field) => field.kind === 'image' && !isMask(field, decode))
  const pipelines = (ops: OpInput[]): SettingsInput['transforms'] =>
    Object.fromEntries(photos.map((field) => [field.name, [...ops, ...scaling(field)]]))
  const needsPadding = ({ kind }: Field): boolean =>
    kind === 'audio' || kind === 'tensor' || (kind === 'image' && photos.length === 0)
  const config = parseConfig({
    version: CONFIG_VERSION,
    dataset,
    // Random crops of two photos in one sample would not line up unless one follows the other, which only the user knows.
    transforms: pipelines(photos.length === 1 ? RANDOM_CROP : CENTRE_CROP),
    sampler: { kind: 'shuffle' },
    collate: { kind: varied.some(needsPadding) ? 'pad' : 'stack' },
  })
  // A split such as "gallery" is not for training either, but its name does not say so.
  const unnamed = Object.keys(source.splits).filter(
    (split) => split !== trainingSplit && !/train/i.test(split) && !isEvaluation(config, split, source),
  )
  const inOrder = {
    sampler: { kind: 'sequential', shard: 'exact' },
    ...(photos.length === 1 && { transforms: pipelines(CENTRE_CROP) }),
  }
  return parseConfig({ ...config, splits: Object.fromEntries(unnamed.map((split) => [split, inOrder])) })
}
