import { Tensor } from '../../../tensor/tensor.js'
import { scaleFault } from '../../../media/annotated.js'
import type { Size } from '../../../media/raster.js'
import type { Check, SampleFlag, ScannedField } from './check.js'

const [EMPTY, INVERTED, OUTSIDE, REPEATED, SCALE] = ['empty', 'inverted', 'outside', 'repeated', 'scale'].map(
  (name) => `box-${name}`,
)
/** VOC counts pixels from 1, and others round. */
const SLACK = 1

function faultOf(box: number[], image?: Size): [kind: string, problem: string] | undefined {
  const [left, top, right, bottom] = box
  if (right < left || bottom < top) return [INVERTED, 'ends before it starts']
  if (right === left || bottom === top) return [EMPTY, 'has no area']
  if (!image) return undefined
  const { width, height } = image
  const size = `${width}×${height} image`
  const offScale = scaleFault(box, image)
  if (offScale) return [SCALE, offScale]
  if (left >= width || top >= height || right <= 0 || bottom <= 0) return [OUTSIDE, `lies outside its ${size}`]
  const reach = Math.max(-left, -top, right - width, bottom - height)
  return reach > SLACK ? [OUTSIDE, `reaches ${Math.round(reach)} px past the edge of its ${size}`] : undefined
}

function* flagBoxes({ field, value }: ScannedField, sample: ScannedField[]): Generator<SampleFlag> {
  const { objects } = field
  if (objects?.holds !== 'boxes' || !(value instanceof Tensor)) return
  const image = sample.find((other) => other.field.name === objects.of)?.raster
  const labels = sample.find((other) => other.field.objects?.holds === 'labels')?.value
  const seen = new Map<string, number>()
  const corners = value.view('float32')
  for (let at = 0; at < value.shape[0]; at++) {
    const box = [...corners.subarray(4 * at, 4 * at + 4)]
    const spelled = `[${box.map((side) => Number(side.toFixed(2))).join(', ')}]`
    const flag = (kind: string, problem: string): SampleFlag => ({
      kind,
      field: field.name,
      message: `Box ${at + 1}, ${spelled}, ${problem}.`,
    })
    const fault = faultOf(box, image)
    if (fault) yield flag(...fault)
    const identity = `${spelled} ${labels instanceof Tensor ? labels.data[at] : ''}`
    if (seen.has(identity)) yield flag(REPEATED, `repeats box ${seen.get(identity)! + 1}`)
    else seen.set(identity, at)
  }
}

export const boxes: Check = {
  kinds: [
    {
      kind: SCALE,
      title: 'Boxes on the wrong scale',
      severity: 'warning',
      advice: 'YOLO takes shares of the image’s size, and COCO and VOC take pixels. Convert the annotations.',
    },
    {
      kind: INVERTED,
      title: 'Inverted boxes',
      severity: 'warning',
      advice: 'Detectors refuse these. Their corners are swapped, or a size was written where a corner belongs.',
    },
    {
      kind: EMPTY,
      title: 'Empty boxes',
      severity: 'warning',
      advice: 'Detectors refuse these. Mend them, or drop them with the op sanitizeBoundingBoxes.',
    },
    {
      kind: OUTSIDE,
      title: 'Boxes outside the image',
      severity: 'warning',
      advice: 'If there are many, the boxes follow another convention, or the images were resized after labelling.',
    },
    {
      kind: REPEATED,
      title: 'Repeated boxes',
      severity: 'warning',
      advice: 'The same box and class twice weighs double in training, and counts as a miss in evaluation.',
    },
  ],
  sample: (sample) => sample.flatMap((scanned) => [...flagBoxes(scanned, sample)]),
}
