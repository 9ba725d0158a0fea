import type { BoxFormat } from '../../dataset/objects.js'
import type { Size } from '../../media/raster.js'
import { boundsOf, cornersOf, type Matrix } from '../picture/matrix.js'
import type { Step } from '../picture/step.js'
import { misfit } from '../pipeline/op.js'

// Each step rounds to float32, as torchvision's tensors do, since a last bit can decide whether a box is kept.
const { fround } = Math

/** A picture's size, and the steps that it has gone through since. */
interface Course extends Size {
  steps: readonly Step[]
}

interface Move {
  step: Step
  matrix: Matrix
  before: Size
  after: Size
}

/** `inset` is how far from the far edge a flip puts what was at 0. */
function matrixOf(step: Step, { width, height }: Size, inset: number): Matrix {
  if (step.kind === 'warp') return step.toTarget
  if (step.kind === 'resize') return [fround(step.width / width), 0, 0, 0, fround(step.height / height), 0, 0, 0, 1]
  if (step.kind === 'flip')
    return step.axis === 'x' ? [-1, 0, width - inset, 0, 1, 0, 0, 0, 1] : [1, 0, 0, 0, -1, height - inset, 0, 0, 1]
  if (step.mode === 'constant') return [1, 0, -step.left, 0, 1, -step.top, 0, 0, 1]
  throw misfit(
    `"paddingMode": "${step.mode}" would show parts of objects that have no box or keypoints.\nSet it to "constant".`,
  )
}

function movesOf(course: Course, inset: number): Move[] {
  let after: Size = course
  return course.steps.map((step) => {
    const before = after
    if (step.kind !== 'flip') after = step
    return { step, matrix: matrixOf(step, before, inset), before, after }
  })
}

/** XYXY boxes after the steps. Crops and warps clamp them, so one that is cropped away has no area. */
export function moveBoxes(given: Float32Array, course: Course): Float32Array {
  const boxes = given.slice()
  for (const { step, matrix, after } of movesOf(course, 0)) {
    const [a, , c, , e, f] = matrix
    for (let at = 0; at < boxes.length; at += 4) {
      const [left, top, right, bottom] = [boxes[at], boxes[at + 1], boxes[at + 2], boxes[at + 3]]
      if (step.kind === 'warp') boxes.set(boundsOf(matrix, cornersOf(left, top, right, bottom)), at)
      else {
        boxes[at + (a < 0 ? 2 : 0)] = a * left + c
        boxes[at + (a < 0 ? 0 : 2)] = a * right + c
        boxes[at + (e < 0 ? 3 : 1)] = e * top + f
        boxes[at + (e < 0 ? 1 : 3)] = e * bottom + f
      }
    }
    if (step.kind === 'flip' || step.kind === 'resize') continue
    boxes.forEach((edge, at) => (boxes[at] = Math.max(0, Math.min(edge, at % 2 ? after.height : after.width))))
    if (step.kind === 'crop') for (const row of step.loses ?? []) boxes.fill(0, 4 * row, 4 * row + 4)
  }
  return boxes
}

/** Rewrites XYXY boxes. */
export function convertBoxes(boxes: Float32Array, format: BoxFormat): Float32Array {
  for (let at = 0; at < boxes.length && format !== 'xyxy'; at += at % 2 ? 3 : 1) {
    boxes[at + 2] -= boxes[at]
    if (format === 'cxcywh') boxes[at] += boxes[at + 2] / 2
  }
  return boxes
}

function cutsOff({ step, matrix, before, after }: Move): boolean {
  if (step.kind === 'flip' || step.kind === 'resize') return false
  const [left, top, right, bottom] = boundsOf(matrix, cornersOf(0, 0, before.width, before.height))
  return Math.min(left, top, after.width - right, after.height - bottom) < -0.01
}

/** `[n, K, 3]` keypoints after the steps. Those that are not there, or are cropped away, come out as zeros. */
export function moveKeypoints(given: Float32Array, count: number, course: Course, swaps?: number[][]): Float32Array {
  const points = given.slice()
  // torchvision flips a keypoint as the number of a pixel, and a box as the edges between pixels.
  for (const move of movesOf(course, 1)) {
    const [a, b, c, d, e, f, g, h, i] = move.matrix
    const { width, height } = move.after
    const cuts = cutsOff(move)
    for (let at = 0; at < points.length; at += 3) {
      const [x, y] = [points[at], points[at + 1]]
      const depth = g * x + h * y + i
      const [u, v] = [fround((a * x + b * y + c) / depth), fround((d * x + e * y + f) / depth)]
      if (points[at + 2] === 0 || (cuts && !(u >= 0 && u < width && v >= 0 && v < height))) points.fill(0, at, at + 3)
      else [points[at], points[at + 1]] = [u, v]
    }
    if (move.step.kind === 'flip') swapSides(points, count, swaps)
  }
  return points
}

function swapSides(points: Float32Array, count: number, swaps?: number[][]): void {
  if (!swaps) {
    throw misfit(
      'a flip swaps left and right, and the dataset does not say which keypoints are such pairs.\n' +
        'Name them as left and right in its annotations, or remove the flip.',
    )
  }
  const before = points.slice()
  for (let first = 0; first < points.length; first += 3 * count) {
    for (const pair of swaps) {
      const [one, other] = pair.map((point) => first + 3 * point)
      points.set(before.subarray(one, one + 3), other)
      points.set(before.subarray(other, other + 3), one)
    }
  }
}
