import type { Box } from '../../media/raster.js'
import { Tensor } from '../../tensor/tensor.js'
import type { OpConfig } from '../registry.js'
import { opError, type Working } from './op.js'
import { Picture, type Step } from '../picture/picture.js'

/** The changes of geometry that one field of one sample went through. */
export interface Trail {
  width: number
  height: number
  steps: Step[]
  /** For each step, which of the field's ops that move pixels made it, from 0. */
  makers: number[]
  /** Set when some op changed the size in a way that the steps do not show. */
  broken: boolean
}

/** The part of the decoded image that a sample shows. With padding it reaches outside the image. */
export interface Crop {
  sourceWidth: number
  sourceHeight: number
  left: number
  top: number
  width: number
  height: number
  flippedX: boolean
  flippedY: boolean
}

export function sizeOf(value: Working): { width: number; height: number } | undefined {
  if (value instanceof Picture) return value
  if (!(value instanceof Tensor) || value.shape.length < 2) return undefined
  return { width: value.shape.at(-1)!, height: value.shape.at(-2)! }
}

export function endsAt(trail: Trail, size: { width: number; height: number } | undefined): boolean {
  const last = trail.steps.findLast((step) => step.kind !== 'flip') ?? trail
  return last.width === size?.width && last.height === size.height
}

/** The steps that give `picture` the geometry of the field that left `trail`, sampled as `replays` say. */
export function stepsToFollow(picture: Picture, trail: Trail | undefined, leader: string, replays: OpConfig[]): Step[] {
  const unlink = 'If the two need not line up, set this field to null in "follow".'
  if (!trail || trail.broken) {
    throw opError(
      `"${leader}" is not an image, or an op that is no crop or resize changed its size.\nUse those ops on it. ${unlink}`,
    )
  }
  if (picture.width !== trail.width || picture.height !== trail.height) {
    throw opError(
      `it is ${picture.height}×${picture.width} and "${leader}" is ${trail.height}×${trail.width}.\n` +
        `A field can follow only one of its own size: fix or exclude the sample. ${unlink}`,
    )
  }
  return trail.steps.map((step, at) => {
    const config = replays[trail.makers[at]]
    if (step.kind === 'resize' && 'interpolation' in config) return { ...step, filter: config.interpolation }
    return step.kind === 'crop' && step.fill !== undefined && 'fill' in config ? { ...step, fill: config.fill } : step
  })
}

/** The part of an image that its first crops keep, and the steps that are then left to do. */
export interface Planned {
  region: Box
  steps: Step[]
}

export function regionOf({ width, height, steps }: Trail): Planned {
  let region: Box = { left: 0, top: 0, width, height }
  let used = 0
  for (const step of steps) {
    if (step.kind !== 'crop' || step.left < 0 || step.top < 0) break
    if (step.left + step.width > region.width || step.top + step.height > region.height) break
    region = { left: region.left + step.left, top: region.top + step.top, width: step.width, height: step.height }
    used++
  }
  return { region, steps: steps.slice(used) }
}

export function cropOf(trail: Trail | undefined): Crop | null {
  if (!trail || trail.broken) return null
  // Along each axis, position p of the current image lies at origin + p × scale in the source.
  const x = { origin: 0, scale: 1, length: trail.width }
  const y = { origin: 0, scale: 1, length: trail.height }
  for (const step of trail.steps) {
    if (step.kind === 'flip') {
      const axis = step.axis === 'x' ? x : y
      axis.origin += axis.scale * axis.length
      axis.scale = -axis.scale
      continue
    }
    if (step.kind === 'crop') {
      x.origin += step.left * x.scale
      y.origin += step.top * y.scale
    } else {
      x.scale *= x.length / step.width
      y.scale *= y.length / step.height
    }
    x.length = step.width
    y.length = step.height
  }
  const tidy = (value: number): number => Math.round(value * 1000) / 1000 + 0
  return {
    sourceWidth: trail.width,
    sourceHeight: trail.height,
    left: tidy(x.origin + Math.min(0, x.scale * x.length)),
    top: tidy(y.origin + Math.min(0, y.scale * y.length)),
    width: tidy(Math.abs(x.scale) * x.length),
    height: tidy(Math.abs(y.scale) * y.length),
    flippedX: x.scale < 0,
    flippedY: y.scale < 0,
  }
}
