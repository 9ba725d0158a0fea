import type { Canvas, Point, Random } from './canvas.js'
import { seascape } from './scenes.js'
import { KEYPOINTS, SKELETON, THINGS } from './things.js'

/** One object, as COCO's files give it. */
export interface Annotation {
  category_id: number
  bbox: [x: number, y: number, width: number, height: number]
  segmentation: number[][]
  keypoints: number[]
}

export const CATEGORIES = THINGS.map(({ name }, at) => ({ id: at + 1, name, keypoints: KEYPOINTS, skeleton: SKELETON }))

const tidy = (value: number): number => Math.round(10 * value) / 10

function boxAround(points: Point[]): Annotation['bbox'] {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)]
  const [left, top] = [Math.min(...xs), Math.min(...ys)]
  return [left, top, tidy(Math.max(...xs) - left), tidy(Math.max(...ys) - top)]
}

function overlap(a: number[], b: number[]): boolean {
  return [0, 1].every((axis) => a[axis] < b[axis] + b[axis + 2] && b[axis] < a[axis] + a[axis + 2])
}

/** Draws things over the sea, and says where they are. None hides another, so each mask is the whole shape. */
export function drawSeaside(canvas: Canvas, random: Random): Annotation[] {
  const { width, height } = canvas
  const horizon = random(0.55, 0.72)
  seascape(canvas, random, horizon)
  const annotations: Annotation[] = []
  for (const [at, { make, most, radius, tilt, floats }] of THINGS.entries()) {
    for (let left = Math.floor(random(0, most + 1)); left > 0; left--) {
      const [scale, angle] = [random(radius[0], radius[1]), random(-tilt, tilt)]
      const [highest, lowest] = floats
        ? [horizon * height - scale / 2, height - scale]
        : [scale, horizon * height - scale]
      const [centreX, centreY] = [random(scale, width - scale), random(highest, lowest)]
      const place = ([x, y]: Point): Point => [
        tidy(centreX + scale * (x * Math.cos(angle) - y * Math.sin(angle))),
        tidy(centreY + scale * (x * Math.sin(angle) + y * Math.cos(angle))),
      ]
      const { parts, keypoints } = make(random)
      const polygons = parts.map(({ corners }) => corners.map(place))
      const bbox = boxAround(polygons.flat())
      const isInside = Math.min(bbox[0], bbox[1], width - bbox[0] - bbox[2], height - bbox[1] - bbox[3]) > 0
      if (!isInside || annotations.some((other) => overlap(other.bbox, bbox))) continue
      polygons.forEach((corners, part) => canvas.polygon(corners, ...parts[part].colours))
      annotations.push({
        category_id: at + 1,
        bbox,
        segmentation: polygons.map((corners) => corners.flat()),
        keypoints: KEYPOINTS.flatMap((_name, point) => (keypoints ? [...place(keypoints[point]), 2] : [0, 0, 0])),
      })
    }
  }
  return annotations
}
