import type { Size } from '../../media/raster.js'
import { boundsOf, cornersOf, mapPoint, undoing, type Matrix, type Point } from './matrix.js'
import type { Sampling, Warp } from './step.js'

// The matrices are worked out in the order of torchvision's and Pillow's arithmetic, whose last bit decides ties.

const radians = (degrees: number): number => degrees * (Math.PI / 180)

export function warpStep({ width, height }: Size, toSource: Matrix, sampling: Sampling): Warp {
  return { kind: 'warp', width, height, toSource, toTarget: undoing(toSource), ...sampling }
}

/** The arguments of torchvision's `affine`. Angles are in degrees, clockwise. */
export interface Affinity {
  angle?: number
  translate?: Point
  scale?: number
  shear?: Point
  center?: Point
}

export function affineStep(size: Size, affinity: Affinity, sampling: Sampling): Warp {
  const { angle = 0, translate = [0, 0], scale = 1, shear = [0, 0] } = affinity
  const [x, y] = affinity.center ?? [size.width / 2, size.height / 2]
  const [turn, slantX, slantY] = [angle, ...shear].map(radians)
  const a = Math.cos(turn - slantY) / Math.cos(slantY)
  const b = -(a * Math.tan(slantX) + Math.sin(turn))
  const c = Math.sin(turn - slantY) / Math.cos(slantY)
  const d = Math.cos(turn) - c * Math.tan(slantX)
  const row = (alongX: number, alongY: number, centre: number): [number, number, number] => [
    alongX,
    alongY,
    centre - alongX * (x + translate[0]) - alongY * (y + translate[1]),
  ]
  return warpStep(size, [...row(d / scale, -b / scale, x), ...row(-c / scale, a / scale, y), 0, 0, 1], sampling)
}

/** The arguments of torchvision's `rotate`. The angle is in degrees, anticlockwise. */
export interface Rotation {
  angle: number
  expand?: boolean
  center?: Point
}

export function rotationStep(size: Size, { angle, expand, center }: Rotation, sampling: Sampling): Warp {
  const turn = -radians(angle < 0 ? (angle % 360) + 360 : angle % 360)
  const [cos, sin] = [Math.cos(turn), Math.sin(turn)].map((value) => Number(value.toFixed(15)))
  const shifted = ([x, y]: Point): Matrix => [cos, sin, x, -sin, cos, y, 0, 0, 1]
  const [x, y] = center ?? [size.width / 2, size.height / 2]
  const [turnedX, turnedY] = mapPoint(shifted([0, 0]), [-x, -y])
  const toSource = shifted([turnedX + x, turnedY + y])
  if (!expand) return warpStep(size, toSource, sampling)

  const [left, top, right, bottom] = boundsOf(toSource, cornersOf(0, 0, size.width, size.height))
  const span = (low: number, high: number): number =>
    angle % 90 === 0 ? Math.round(high - low) : Math.ceil(high) - Math.floor(low)
  const [width, height] = [span(left, right), span(top, bottom)]
  const grown = (across: number, down: number): Matrix =>
    shifted(mapPoint(toSource, [(size.width - across) / 2, (size.height - down) / 2]))
  // torchvision counts boxes from the turned picture's own corner, which is less than a pixel inside the canvas.
  const toTarget = undoing(grown(right - left, bottom - top))
  return { ...warpStep({ width, height }, grown(width, height), sampling), toTarget }
}
