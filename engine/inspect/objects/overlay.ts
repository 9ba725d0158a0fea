import { IGNORED } from '../../dataset/objects.js'
import type { DecodeConfig } from '../../dataset/options.js'
import { isMask, type Field, type RawValue } from '../../dataset/sample.js'
import type { Size } from '../../media/raster.js'
import { numbersOf } from '../../tensor/numbers.js'
import { Tensor } from '../../tensor/tensor.js'
import type { Preview } from '../preview/preview-types.js'
import { className, scalarText } from '../preview/value-text.js'
import { cornersIn, drawnBox, fieldHolding, numbersIn } from './object-fields.js'
import { outlinesOf } from './outline.js'
import type { DrawnObject } from './overlay-types.js'

/** Bounds the outline of a mask that is all noise. */
const MOST_TRACED_PIXELS = 1024

/** The fields that are drawn over an image: its objects, and a class mask where it is the only photo. */
export function overlayFields(image: Field, fields: readonly Field[], decode: DecodeConfig): Field[] {
  if (image.kind !== 'image' || image.view || isMask(image, decode)) return []
  const photos = fields.filter((field) => field.kind === 'image' && !isMask(field, decode))
  const classMask = photos.length === 1 ? fields.find((field) => isMask(field, decode)) : undefined
  return fields.filter((field) => field.objects?.of === image.name || field === classMask)
}

function traced(mask: Tensor, step: number): Map<number, string> {
  const [height, width] = mask.shape.slice(-2)
  return outlinesOf(numbersOf(mask), { width, height }, step)
}

function pointsOf(points: Tensor): DrawnObject['keypoints'] {
  const numbers = numbersIn(points)
  return Array.from({ length: numbers.length / 3 }, (_, point) =>
    numbers[3 * point + 2] > 0 ? [numbers[3 * point], numbers[3 * point + 1]] : null,
  )
}

/** What one field says of each object. */
function partsOf(field: Field, value: Tensor, size: Size, step: number): DrawnObject[] {
  const rows = (): Tensor[] => Array.from({ length: value.shape[0] }, (_, row) => value.row(row))
  switch (field.objects?.holds) {
    case 'boxes':
      return cornersIn(value, field).map((box) => drawnBox(box, size))
    case 'labels':
      return numbersIn(value).map((label) => ({ label, name: className(field, label) }))
    case 'masks':
      return rows().map((mask) => ({ mask: [...traced(mask, step).values()].join('') }))
    case 'keypoints':
      return rows().map((points) => ({ keypoints: pointsOf(points) }))
    default:
      return rows().map((row) => {
        const numbers = numbersIn(row)
        if (value.dtype === 'bool') return { notes: numbers.some(Boolean) ? [field.name] : [] }
        return { notes: [`${field.name} ${numbers.map((number) => scalarText(number, value.dtype)).join(', ')}`] }
      })
  }
}

/** Adds to an image's preview what `fields`, from `overlayFields`, hold. A value that is no tensor is left out. */
export function withOverlay(
  preview: Preview,
  fields: Field[],
  valueOf: (field: Field) => RawValue | undefined,
): Preview {
  if (preview.kind !== 'image' || fields.length === 0) return preview
  const [height, width] = preview.shape.slice(-2)
  const step = Math.max(
    Math.floor(width / preview.raster.width),
    Math.ceil(Math.max(width, height) / MOST_TRACED_PIXELS),
  )
  const objects: DrawnObject[] = []
  let regions: DrawnObject[] = []
  for (const field of fields) {
    const value = valueOf(field)
    if (!(value instanceof Tensor)) continue
    const holds = field.objects?.holds
    if (!field.objects) {
      const isOnePlane = value.shape.length === 2 || (value.shape.length === 3 && value.shape[0] === 1)
      const classes = isOnePlane ? [...traced(value, step)].sort(([a], [b]) => a - b) : []
      // Alone, 255 is the foreground of a mask in black and white.
      const shown = classes.filter(([label]) => label !== IGNORED || (field.classes?.[label] ?? classes.length === 1))
      regions = shown.map(([label, mask]) => ({ label, name: field.classes?.[label] ?? `class ${label}`, mask }))
    } else if (holds === 'values' || field === fieldHolding(fields, field.objects.of, field.objects.holds)) {
      partsOf(field, value, { width, height }, step).forEach(({ notes = [], ...part }, row) => {
        const known = objects.at(row)
        objects[row] = { ...known, ...part, notes: [...(known?.notes ?? []), ...notes] }
      })
    }
  }
  const points = fields.map((field) => field.objects).find((held) => held?.holds === 'keypoints')
  const hasObjects = fields.some((field) => field.objects)
  const overlay = { objects: hasObjects ? objects : undefined, regions }
  return { ...preview, overlay: { ...overlay, keypointNames: points?.names, skeleton: points?.skeleton } }
}
