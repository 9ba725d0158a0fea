import type { Box, Size } from '../../media/raster.js'
import { Tensor } from '../../tensor/tensor.js'
import type { OpConfig } from '../registry.js'
import { opError, type OutputField, type Working } from './op.js'
import { fillOf } from './parameters.js'
import { Picture } from '../picture/picture.js'
import type { Step, Window } from '../picture/step.js'

/** The changes of geometry that one field of one sample went through. */
export interface Trail {
  width: number
  height: number
  steps: Step[]
  /** For each step, which of the field's ops that move pixels made it, from 0. */
  makers: number[]
  /** Set when some op changed the size in a way that the steps do not show. */
  broken: boolean
  /** Where its ops need them: its boxes as they were read, and the rows of those that were dropped. */
  boxes?: Float32Array
  dropped?: Set<number>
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

export function sizeAfter(trail: Trail): Size {
  return trail.steps.findLast((step) => step.kind !== 'flip') ?? trail
}

export function endsAt(trail: Trail, size: { width: number; height: number } | undefined): boolean {
  const last = sizeAfter(trail)
  return last.width === size?.width && last.height === size.height
}

const UNLINK = 'If the two need not line up, set this field to null in "follow".'

/** A leader's trail, once it is known to tell all that happened to that field's geometry. */
export function soundTrail(trail: Trail | undefined, leader: string): Trail {
  if (trail && !trail.broken) return trail
  throw opError(
    `"${leader}" is not an image, or an op that is no crop or resize changed its size.\nUse those ops on it. ${UNLINK}`,
  )
}

export interface Follower {
  input: OutputField
  replays: OpConfig[]
}

/** The steps that give a field of this size the geometry of the one that left `trail`, sampled as its replays say. */
export function stepsToFollow(size: Size, trail: Trail, leader: string, { input, replays }: Follower): Step[] {
  if (size.width !== trail.width || size.height !== trail.height) {
    throw opError(
      `it is ${size.height}×${size.width} and "${leader}" is ${trail.height}×${trail.width}.\n` +
        `A field can follow only one of its own size: fix or exclude the sample. ${UNLINK}`,
    )
  }
  return trail.steps.map((step, at) => {
    const config = replays.at(trail.makers[at])
    const filter = config && 'interpolation' in config ? config.interpolation : 'nearest'
    const fill = config && 'fill' in config ? fillOf(config, input) : [0]
    return { ...step, ...('filter' in step && { filter }), ...('fill' in step && { fill }) }
  })
}

/** The part of an image that its first crops keep, and the steps that are then left to do. */
export interface Planned {
  region: Box
  steps: Step[]
  /** Where a resize and a crop come next: the part of the image that the crop draws on. */
  needed?: Box
}

function isInside(step: Step | undefined, { width, height }: Size): step is Window {
  if (step?.kind !== 'crop') return false
  return step.left >= 0 && step.top >= 0 && step.left + step.width <= width && step.top + step.height <= height
}

/** The start and length of what a span of `resized` positions reads, under the widest filter, of `whole` from `origin`. */
function spanBehind(start: number, length: number, resized: number, origin: number, whole: number): [number, number] {
  const scale = whole / resized
  const reach = 2 * Math.max(1, scale) + 1
  const first = Math.max(0, Math.floor(start * scale - reach))
  return [origin + first, Math.min(whole, Math.ceil((start + length) * scale + reach)) - first]
}

export function regionOf({ width, height, steps }: Trail): Planned {
  let region: Box = { left: 0, top: 0, width, height }
  let used = 0
  for (const step of steps) {
    if (!isInside(step, region)) break
    region = { left: region.left + step.left, top: region.top + step.top, width: step.width, height: step.height }
    used++
  }
  const rest = steps.slice(used)
  const [resize, crop] = [rest.at(0), rest.at(1)]
  if (resize?.kind !== 'resize' || !isInside(crop, resize)) return { region, steps: rest }
  const [left, across] = spanBehind(crop.left, crop.width, resize.width, region.left, region.width)
  const [top, down] = spanBehind(crop.top, crop.height, resize.height, region.top, region.height)
  return { region, steps: rest, needed: { left, top, width: across, height: down } }
}

export function cropOf(trail: Trail | undefined): Crop | null {
  if (!trail || trail.broken || trail.steps.some(({ kind }) => kind === 'warp')) return null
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
