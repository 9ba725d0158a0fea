import { formatCount } from '../../errors/wording.js'
import { copyBytes } from '../../runtime/memory.js'
import { Tensor } from '../../tensor/tensor.js'
import { Picture } from '../picture/picture.js'
import type { Step } from '../picture/step.js'
import type { SampleContext } from '../pipeline/context.js'
import { describeValue } from '../pipeline/describe-value.js'
import { opError, type Working } from '../pipeline/op.js'
import { sizeAfter, soundTrail, stepsToFollow, type Follower, type Trail } from '../pipeline/trail.js'
import { convertBoxes, moveBoxes, moveKeypoints } from './places.js'

function withoutRows(tensor: Tensor, dropped: ReadonlySet<number>): Tensor {
  if (dropped.size === 0) return tensor
  const kept = [...Array(tensor.shape[0]).keys()].filter((row) => !dropped.has(row))
  const result = Tensor.zeros(tensor.dtype, tensor.shape.with(0, kept.length), tensor.quantization)
  kept.forEach((row, at) => copyBytes(result.row(at).bytes, 0, tensor.row(row).bytes))
  return result
}

function movedMasks(masks: Tensor, trail: Trail, leader: string, follower: Follower): Tensor | Picture {
  if (masks.shape[0] === 0) {
    const { width, height } = sizeAfter(trail)
    return Tensor.zeros(masks.dtype, [0, height, width])
  }
  const planes = Picture.fromPlanes(masks)
  // Where the image is blended they are resized as v2 does it, and otherwise take the very pixels that it takes.
  const steps = stepsToFollow(planes, trail, leader, follower).map((step, at): Step => {
    const led = trail.steps[at]
    return led.kind === 'resize' && led.filter !== 'nearest' ? { ...led, filter: 'corner' } : step
  })
  return steps.reduce((moved, step) => moved.withStep(step), planes)
}

/** A field of objects, as its image's ops leave them: moved, and without those that were dropped. */
export function followObjects(value: Working, leader: string, follower: Follower, context: SampleContext): Working {
  if (!(value instanceof Tensor))
    throw opError(`it needs an entry for each object, and the value is ${describeValue(value)}.\nExclude the sample.`)
  const trail = soundTrail(context.trails.get(leader), leader)
  const { shape } = value
  if (trail.boxes && trail.boxes.length !== 4 * shape[0]) {
    throw opError(
      `it has ${formatCount(shape[0])} entries for ${formatCount(trail.boxes.length / 4)} boxes.\nFix or exclude the sample.`,
    )
  }
  const kept = (tensor: Tensor): Tensor => (trail.dropped ? withoutRows(tensor, trail.dropped) : tensor)
  const objects = follower.input.objects!
  const places = value.data as Float32Array
  switch (objects.holds) {
    case 'boxes':
      return kept(new Tensor('float32', shape, convertBoxes(moveBoxes(places, trail), objects.format)))
    case 'keypoints':
      return kept(new Tensor('float32', shape, moveKeypoints(places, shape[1], trail, objects.swaps)))
    case 'masks':
      return movedMasks(kept(value), trail, leader, follower)
    default:
      return kept(value)
  }
}
