import type { DecodeConfig } from '../dataset/options.js'
import { isMask, type Field } from '../dataset/sample.js'
import { batchOpSchema, type BatchOp } from './batch/schema.js'
import { normalize } from './normalize.js'
import type { OpConfig } from './registry.js'
import { opSchema } from './schemas.js'

/** The augmentation of one of torchvision's reference training scripts. */
export interface Recipe {
  name: string
  /** The models that it was made for. */
  models: string
  ops: OpConfig[]
  batchOps: BatchOp[]
  /** Whether its images differ in size. */
  needsPadding: boolean
}

const FLIP = { op: 'randomHorizontalFlip' }
const SANITIZE = { op: 'sanitizeBoundingBoxes' }
const MIXING = {
  op: 'randomChoice',
  transforms: [
    { op: 'mixUp', alpha: 0.2 },
    { op: 'cutMix', alpha: 1 },
  ],
}

function recipe(name: string, models: string, ops: object[], batchOps: object[] = [], needsPadding = false): Recipe {
  return {
    name,
    models,
    ops: opSchema.array().parse(ops),
    batchOps: batchOpSchema.array().parse(batchOps),
    needsPadding,
  }
}

function classification(scale: object, hasLabels: boolean): Recipe[] {
  const start = [{ op: 'randomResizedCrop', size: 224 }, FLIP]
  const [mixing, mixed] = hasLabels ? [[MIXING], ', MixUp, CutMix'] : [[], '']
  const trivial = [{ op: 'trivialAugmentWide', interpolation: 'bilinear' }, scale, { op: 'randomErasing', p: 0.1 }]
  return [
    recipe('Crop and flip', 'ResNet V1', [...start, scale]),
    recipe(`TrivialAugment${mixed}`, 'ResNet V2', [...start, ...trivial], mixing),
    recipe(`RandAugment${mixed}`, 'ViT', [...start, { op: 'randAugment', interpolation: 'bilinear' }, scale], mixing),
  ]
}

function detection(image: Field): Recipe[] {
  const fill = image.shape[0] === 3 ? [123, 117, 104] : 117
  // torchvision's detectors normalise for themselves.
  const end = [FLIP, SANITIZE, { op: 'normalize', mean: 0, std: 1, scale: image.dtype === 'uint16' ? 65_535 : true }]
  const ssd = [{ op: 'randomPhotometricDistort' }, { op: 'randomZoomOut', fill }, { op: 'randomIoUCrop' }]
  // SSD resizes for itself. Doing so here spares a batch that is padded to its widest zoom.
  const square = (side: number): object => ({ op: 'resize', size: [side, side] })
  const jitter = [
    { op: 'scaleJitter', targetSize: 1024 },
    { op: 'randomCrop', size: 1024, padIfNeeded: true, fill },
  ]
  return [
    recipe('Flip', 'Faster R-CNN', end, [], true),
    recipe('Distort, zoom out, crop', 'SSD', [...ssd, square(300), ...end]),
    recipe('Crop by overlap', 'SSDlite', [{ op: 'randomIoUCrop' }, square(320), ...end]),
    recipe('Large-scale jitter', 'Mask R-CNN V2', [...jitter, ...end]),
  ]
}

function segmentation(scale: object, masks: Field[]): Recipe[] {
  const fill = Object.fromEntries(masks.map(({ name }) => [name, 255]))
  const crop = { op: 'randomCrop', size: 480, padIfNeeded: true, fill }
  const resize = { op: 'scaleJitter', targetSize: 520, scaleRange: [0.5, 2] }
  return [recipe('Scale, flip, crop', 'FCN, DeepLabV3', [resize, FLIP, crop, scale])]
}

/** The recipes for an image among these fields, by task. They keep the `normalize` among its present `ops`. */
export function recipesFor(
  image: Field,
  ops: readonly OpConfig[],
  fields: readonly Field[],
  decode: Pick<DecodeConfig, 'indices'>,
): Record<string, Recipe[]> {
  if (image.kind !== 'image' || isMask(image, decode)) return {}
  const scale = ops.find(({ op }) => op === 'normalize') ?? { op: 'normalize', ...normalize.start?.(image) }
  const masks = fields.filter((field) => isMask(field, decode))
  const hasBoxes = fields.some(({ objects }) => objects?.holds === 'boxes' && objects.of === image.name)
  if (hasBoxes || masks.length > 0) {
    return {
      ...(hasBoxes && { Detection: detection(image) }),
      ...(masks.length > 0 && { Segmentation: segmentation(scale, masks) }),
    }
  }
  const hasLabels = fields.some(({ kind }) => kind === 'label')
  return { Classification: classification(scale, hasLabels).slice(0, image.dtype === 'uint8' ? undefined : 1) }
}
