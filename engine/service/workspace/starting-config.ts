import { parseConfig } from '../../config/parse.js'
import { CONFIG_VERSION, type Config, type SettingsInput } from '../../config/schema.js'
import { evaluationSettings, isEvaluation } from '../../config/split-settings.js'
import { isMask, type Field } from '../../dataset/sample.js'
import type { Source } from '../../formats/source.js'
import { normalize } from '../../ops/normalize.js'
import type { OpConfig } from '../../ops/registry.js'
import { fixedOps, opSchema } from '../../ops/schemas.js'
import { isFixedShape } from '../../tensor/shape.js'

const RANDOM_CROP = opSchema.array().parse([{ op: 'randomResizedCrop', size: 224 }, { op: 'randomHorizontalFlip' }])
const CENTRE_CROP = fixedOps(RANDOM_CROP)

/** ImageNet's statistics for a colour photo, and whatever suits the depth of another. */
function normalizeFor(field: Field): OpConfig {
  return opSchema.parse({ op: 'normalize', ...normalize.start?.(field) })
}

export function bareConfig(path: string): Config {
  return parseConfig({ version: CONFIG_VERSION, dataset: { path } })
}

/** The usual ImageNet recipe for photos of varied sizes, and padding for anything else that would not stack. */
export function suggestedConfig({ dataset, decode }: Config, source: Source, trainingSplit: string): Config {
  const varied = source.splits[trainingSplit].fields.filter(({ shape }) => !isFixedShape(shape))
  // Masks follow their photo by themselves.
  const photos = varied.filter((field) => field.kind === 'image' && !isMask(field, decode))
  const pipelines = (ops: OpConfig[]): SettingsInput['transforms'] =>
    Object.fromEntries(photos.map((field) => [field.name, [...ops, normalizeFor(field)]]))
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
  const { sampler, transforms } = evaluationSettings(config)
  const inOrder = { sampler, ...(photos.length === 1 && { transforms }) }
  return parseConfig({ ...config, splits: Object.fromEntries(unnamed.map((split) => [split, inOrder])) })
}
