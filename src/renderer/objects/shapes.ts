import type { Corners, DrawnObject } from '../../../engine/inspect/objects/overlay-types.js'

/** An image's size in its own pixels, and how many CSS pixels each of them covers. */
export interface Frame {
  width: number
  height: number
  scale: number
}

/** In CSS pixels. A smaller box would not be seen, and those are the ones to see. */
const SMALLEST_BOX = 4
const TAG_HEIGHT = 14
const LETTER_WIDTH = 6
const TAG_PADDING = 7

export function isThumbnail({ width, height, scale }: Frame): boolean {
  return Math.max(width, height) * scale < 250
}

/** The corners to draw: in order, large enough to see, and inside the image, along whose edge a stray box then lies. */
export function visibleCorners(box: Corners, { width, height, scale }: Frame): Corners {
  const span = (from: number, to: number, length: number): number[] => {
    const [least, inset] = [SMALLEST_BOX / scale, 1 / scale]
    const within = (edge: number, margin: number): number => Math.max(margin, Math.min(length - margin, edge || 0))
    const [low, high] = [within(Math.min(from, to), inset), within(Math.max(from, to), inset)]
    const middle = within((low + high) / 2, inset + least / 2)
    return high - low < least ? [middle - least / 2, middle + least / 2] : [low, high]
  }
  const [[left, right], [top, bottom]] = [span(box[0], box[2], width), span(box[1], box[3], height)]
  return [left, top, right, bottom]
}

export function boxPath({ box }: DrawnObject, frame: Frame): string {
  if (!box) return ''
  const [left, top, right, bottom] = visibleCorners(box, frame)
  return `M${left} ${top}H${right}V${bottom}H${left}Z`
}

/** A line of no length with round caps is a dot, whose size then does not change with the zoom. */
export function pointsPath({ keypoints = [] }: DrawnObject, isWanted: (point: number) => boolean): string {
  return keypoints.map((place, point) => (place && isWanted(point) ? `M${place.join(' ')}h0` : '')).join('')
}

export function skeletonPath({ keypoints = [] }: DrawnObject, skeleton: [number, number][] = []): string {
  const ends = skeleton.map((pair) => pair.map((point) => keypoints.at(point)?.join(' ')))
  return ends.map(([from, to]) => (from && to ? `M${from}L${to}` : '')).join('')
}

export interface Tag {
  object: DrawnObject
  /** In CSS pixels. */
  place: Corners
}

/** Puts each name at a corner of its box where it hides no other. A thumbnail names each class once, if it has a large box. */
export function placeTags(objects: DrawnObject[], frame: Frame): Tag[] {
  const [across, down] = [frame.width * frame.scale, frame.height * frame.scale]
  const named = objects.flatMap((object) =>
    object.box && object.name
      ? [{ object, box: visibleCorners(object.box, frame).map((edge) => edge * frame.scale) }]
      : [],
  )
  const tags: Tag[] = []
  const isFree = ([left, top, right, bottom]: Corners): boolean =>
    top >= 0 &&
    bottom <= down &&
    tags.every(({ place }) => right <= place[0] || left >= place[2] || bottom <= place[1] || top >= place[3])
  for (const { object, box } of named.sort((a, b) => b.box[2] - b.box[0] - (a.box[2] - a.box[0]))) {
    const width = Math.min(across, object.name!.length * LETTER_WIDTH + TAG_PADDING)
    const isSmall = objects.length > 1 && box[2] - box[0] < 0.6 * width
    if (isThumbnail(frame) && (isSmall || tags.some((tag) => tag.object.name === object.name))) continue
    const left = Math.max(0, Math.min(box[0] - 1, across - width))
    const tops = [box[1] - TAG_HEIGHT, ...(box[3] - box[1] > 2 * TAG_HEIGHT ? [box[1]] : []), box[3]]
    const place = tops.map((top): Corners => [left, top, left + width, top + TAG_HEIGHT]).find(isFree)
    if (place) tags.push({ object, place })
  }
  return tags
}
