import { parseConfig } from '../../config/parse.js'
import { sameJson } from '../../config/same-json.js'
import { CONFIG_VERSION, type Config } from '../../config/schema.js'
import { evaluationSettings, isEvaluation } from '../../config/split-settings.js'
import { isMask, type Field } from '../../dataset/sample.js'
import type { Source } from '../../formats/source.js'
import { normalize } from '../../ops/normalize.js'
import type { OpConfig } from '../../ops/registry.js'
import { fixedOps, opSchema } from '../../ops/schemas.js'
import { isFixedShape, sameShape } from '../../tensor/shape.js'

const CROP_SIDE = 224
const DETECTION_SIDE = 640
const RANDOM_CROP = opSchema
  .array()
  .parse([{ op: 'randomResizedCrop', size: CROP_SIDE }, { op: 'randomHorizontalFlip' }])
const CENTRE_CROP = fixedOps(RANDOM_CROP)
/** Up to this size, pictures are thumbnails even where they vary, as road signs do. */
const THUMBNAIL_SIDE = 64

/** The usual height and width of pictures that the recipe would only blow up. */
function smallSize(sizes: [number, number][] = []): number[] | undefined {
  if (sizes.length === 0) return undefined
  const usual = [0, 1].map((side) => sizes.map((size) => size[side]).sort((a, b) => a - b)[sizes.length >> 1])
  const alike = sizes.filter((size) => sameShape(size, usual)).length > sizes.length / 2
  return Math.max(...usual) <= (alike ? CROP_SIDE - 1 : THUMBNAIL_SIDE) ? usual : undefined
}

/** ImageNet's statistics for a colour photo, and whatever suits the depth of another. */
function normalizeFor(field: Field): OpConfig {
  return opSchema.parse({ op: 'normalize', ...normalize.start?.(field) })
}

/** A detector must see all of a picture, and takes levels from 0 to 1. Undefined for a photo that has no boxes. */
function detectionOps(photo: Field, fields: Field[], size?: number[]): object[] | undefined {
  const own = fields.flatMap(({ objects }) => (objects?.of === photo.name ? [objects] : []))
  if (!own.some(({ holds }) => holds === 'boxes')) return undefined
  const flips = !size && own.every((objects) => objects.holds !== 'keypoints' || objects.swaps)
  return [
    { op: 'letterbox', size: size ?? DETECTION_SIDE },
    ...(flips ? [{ op: 'randomHorizontalFlip' }] : []),
    { op: 'sanitizeBoundingBoxes' },
    { ...normalizeFor(photo), mean: 0, std: 1 },
  ]
}

/** What makes clips alike where those that were looked at are not. */
function clipOps({ sampleRate: rate }: Field, forms: { sampleRate: number; channels: number }[]): object[] {
  return [
    ...(forms.some(({ channels }) => channels !== forms[0].channels) ? [{ op: 'mono' }] : []),
    ...(forms.some(({ sampleRate }) => sampleRate !== rate) ? [{ op: 'resample', rate }] : []),
  ]
}

export function bareConfig(path: string): Config {
  return parseConfig({ version: CONFIG_VERSION, dataset: { path } })
}

/** The usual ImageNet recipe for photos, their own size for small pictures, and padding for anything else that would not stack. */
export function suggestedConfig({ dataset, decode }: Config, source: Source, trainingSplit: string): Config {
  if (source.code) return parseConfig({ version: CONFIG_VERSION, dataset })
  const { fields, imageSizes } = source.splits[trainingSplit]
  const varied = fields.filter(({ shape, objects }) => !isFixedShape(shape) && !objects)
  // Masks follow their photo by themselves.
  const photos = varied.filter((field) => field.kind === 'image' && !isMask(field, decode))
  const sizes = photos.map(({ name }) => smallSize(imageSizes?.get(name)))
  const geometryFor = (at: number): object[] => {
    // Only a few were looked at, and the resize leaves those of that size as they are.
    if (!sizes.includes(undefined)) return [{ op: 'resize', size: sizes[at] }]
    // Random crops of two photos in one sample would not line up unless one follows the other, which only the user knows.
    return photos.length === 1 ? RANDOM_CROP : CENTRE_CROP
  }
  const opsFor = (photo: Field, at: number): object[] =>
    (photos.length === 1 ? detectionOps(photo, fields, sizes[at]) : undefined) ?? [
      ...geometryFor(at),
      normalizeFor(photo),
    ]
  const needsPadding = ({ kind }: Field): boolean =>
    kind === 'audio' || kind === 'tensor' || (kind === 'image' && photos.length === 0)
  const clips = fields.flatMap((field) => {
    const ops = clipOps(
      field,
      Object.values(source.splits).flatMap(({ clipForms }) => clipForms?.get(field.name) ?? []),
    )
    return ops.length > 0 ? [[field.name, ops] as const] : []
  })
  const config = parseConfig({
    version: CONFIG_VERSION,
    dataset,
    transforms: Object.fromEntries([...photos.map((field, at) => [field.name, opsFor(field, at)] as const), ...clips]),
    sampler: { kind: 'shuffle' },
    collate: { kind: varied.some(needsPadding) ? 'pad' : 'stack' },
  })
  // A split such as "gallery" is not for training either, but its name does not say so.
  const unnamed = Object.keys(source.splits).filter(
    (split) => split !== trainingSplit && !/train/i.test(split) && !isEvaluation(config, split, source),
  )
  const { sampler, transforms } = evaluationSettings(config)
  const inOrder = { sampler, ...(!sameJson(transforms, config.transforms) && { transforms }) }
  return parseConfig({ ...config, splits: Object.fromEntries(unnamed.map((split) => [split, inOrder])) })
}
