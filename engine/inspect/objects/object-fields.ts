import type { BoxFormat, Objects } from '../../dataset/objects.js'
import type { Field } from '../../dataset/sample.js'
import type { Size } from '../../media/raster.js'
import { numbersOf } from '../../tensor/numbers.js'
import { Tensor } from '../../tensor/tensor.js'
import type { Corners, DrawnObject } from './overlay-types.js'

/** Rounding in an annotation tool puts many sound boxes this far past the edge. */
const SLACK_PIXELS = 1

/** The field that holds this for the objects of an image. */
export function fieldHolding(fields: readonly Field[], image: string, holds: Objects['holds']): Field | undefined {
  return fields.find(({ objects }) => objects?.of === image && objects.holds === holds)
}

/** Whether its values are classes: one for the sample, or one for each object. */
export function holdsClasses({ kind, objects }: Field): boolean {
  return kind === 'label' || objects?.holds === 'labels'
}

/** Nothing for a value that is missing or unreadable. */
export function numbersIn(value: unknown): number[] {
  return value instanceof Tensor ? Array.from(numbersOf(value as Tensor)) : []
}

const TO_CORNERS: Record<BoxFormat, (box: number[]) => Corners> = {
  xyxy: ([left, top, right, bottom]) => [left, top, right, bottom],
  xywh: ([left, top, width, height]) => [left, top, left + width, top + height],
  cxcywh: ([x, y, width, height]) => [x - width / 2, y - height / 2, x + width / 2, y + height / 2],
}

export function cornersIn(value: unknown, { objects }: Field): Corners[] {
  const numbers = numbersIn(value)
  const toCorners = TO_CORNERS[objects?.holds === 'boxes' ? objects.format : 'xyxy']
  return Array.from({ length: numbers.length >> 2 }, (_, row) => toCorners(numbers.slice(4 * row, 4 * row + 4)))
}

/** The side of a square of the box's area, by which COCO calls an object small or large. 0 if it has no area. */
export function sizeOfBox([left, top, right, bottom]: Corners): number {
  return right > left && bottom > top ? Math.sqrt((right - left) * (bottom - top)) : 0
}

export function drawnBox(box: Corners, { width, height }: Size): DrawnObject {
  const [left, top, right, bottom] = box
  if (right < left || bottom < top) return { box, flaw: 'inverted' }
  if (sizeOfBox(box) === 0) return { box, flaw: 'empty' }
  const isOutside = Math.min(left, top, width - right, height - bottom) < -SLACK_PIXELS
  return isOutside ? { box, flaw: 'outside the image' } : { box }
}
