import { IGNORED } from '../../../dataset/objects.js'
import type { Field } from '../../../dataset/sample.js'
import type { BatchscopeError } from '../../../errors/errors.js'
import { listOf } from '../../../errors/wording.js'
import { isTransposed, rotationConflict, sameSize } from '../../../media/annotated.js'
import type { Size } from '../../../media/raster.js'
import { Tensor } from '../../../tensor/tensor.js'
import type { Check, SampleFlag, ScannedField } from './check.js'

const ROTATION = 'annotation-rotation'
const UNSURE_ROTATION = 'annotation-rotation-unsure'
const NO_IMAGE = 'annotation-without-image'
const DECLARED_SIZE = 'declared-size'
const MASK_SIZE = 'mask-size'
const UNKNOWN_CLASS = 'unknown-class'

type Found = [kind: string, message: string] | undefined

function spell({ width, height }: Size): string {
  return `${width}×${height}`
}

function checkImage({ file, drawnOn, error }: ScannedField, masks: ScannedField[]): Found {
  if (error?.code === 'PATH_NOT_FOUND') return [NO_IMAGE, 'It is annotated, and its image file is missing.']
  if (!file) return undefined
  const conflict = rotationConflict(file, drawnOn)
  if (conflict) return [ROTATION, conflict]
  if (typeof drawnOn === 'object' && !sameSize(file, drawnOn))
    return [DECLARED_SIZE, `Its annotations say that it is ${spell(drawnOn)}, and the file is ${spell(file)}.`]
  const sizeTells = file.orientation > 4 && file.width !== file.height && (drawnOn !== undefined || masks.length > 0)
  if (file.orientation === 1 || drawnOn === 'upright' || sizeTells) return undefined
  const loaded = file.turned ? 'upright' : 'as it is stored'
  return [
    UNSURE_ROTATION,
    `It has EXIF orientation ${file.orientation} and is loaded ${loaded}. Nothing shows how it was labelled.`,
  ]
}

/** Whether an object's RLE has another size than its image. */
export function isMisfitMask({ objects }: Field, { code }: BatchscopeError): boolean {
  return objects?.holds === 'masks' && code === 'SHAPE_INVALID'
}

function checkMaskSize({ field, isMask, raster, error }: ScannedField, image?: ScannedField): Found {
  if (error && isMisfitMask(field, error)) return [MASK_SIZE, error.message.split('\n')[0]]
  if (!isMask || !raster || !image?.raster || sameSize(raster, image.raster)) return undefined
  const cause =
    image.file && isTransposed(image.file, raster) ? ' Its EXIF orientation explains it: see decode.exif.' : ''
  return [MASK_SIZE, `The mask is ${spell(raster)}, and its image is ${spell(image.raster)}.${cause}`]
}

function checkClasses({ field: { classes, objects, shape }, isMask, raster, value }: ScannedField): Found {
  const holdsIds = objects?.holds === 'labels' || (isMask && shape[0] === 1)
  if (!holdsIds || !classes) return undefined
  const ids = new Set<number | bigint>(value instanceof Tensor ? value.data : raster?.pixels)
  // An id that the class map skips is named by its number.
  const unknown = [...ids]
    .map(Number)
    .filter((id) => (classes[id] ?? `(${id})`) === `(${id})` && !(isMask && id === IGNORED))
  return unknown.length > 0 ? [UNKNOWN_CLASS, `No class has the id ${listOf(unknown.map(String))}.`] : undefined
}

function* flagSample(sample: ScannedField[]): Generator<SampleFlag> {
  const masks = sample.filter(({ isMask }) => isMask)
  const of = sample.find(({ field }) => field.objects)?.field.objects!.of
  if (of === undefined && masks.length === 0) return
  const images = sample.filter(
    ({ field, isMask }) => field.kind === 'image' && !isMask && field.name === (of ?? field.name),
  )
  // Among several pictures, only the config says which a mask belongs to.
  const image = images.length === 1 ? images[0] : undefined
  for (const scanned of sample) {
    const own = scanned === image ? checkImage(image, masks) : checkMaskSize(scanned, image)
    for (const found of [own, checkClasses(scanned)]) {
      if (found) yield { kind: found[0], message: found[1], field: scanned.field.name }
    }
  }
}

export const annotations: Check = {
  kinds: [
    {
      kind: ROTATION,
      title: 'Annotations turned against the image',
      severity: 'error',
      advice: 'Each of these stops a run. Set decode.exif, and exclude those that need the opposite.',
    },
    {
      kind: MASK_SIZE,
      title: 'Masks of the wrong size',
      severity: 'error',
      advice: 'A mask must cover its image pixel for pixel. Resize it with nearest sampling, or exclude the sample.',
    },
    {
      kind: DECLARED_SIZE,
      title: 'Wrong declared sizes',
      severity: 'error',
      advice: 'Look at them in Browse. Set dataset.declaredSize to ignore if the objects fit, and else to scale.',
    },
    {
      kind: UNKNOWN_CLASS,
      title: 'Unknown class ids',
      severity: 'warning',
      advice: 'A model has no output for these. Name the classes, or look for ids that are off by one.',
    },
    {
      kind: NO_IMAGE,
      title: 'Annotations with no image',
      severity: 'warning',
      advice: 'Nothing is learned from these. Fetch the images, or mend their names.',
    },
    {
      kind: UNSURE_ROTATION,
      title: 'Annotations that may be turned',
      severity: 'warning',
      advice: 'Look at them in Browse. If they miss their objects, set decode.exif.',
    },
  ],
  sample: flagSample,
  dataset: ({ strays }) => strays.map(([split, message]) => ({ kind: NO_IMAGE, at: split, message })),
}
