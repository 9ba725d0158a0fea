import { BatchscopeError } from '../errors/errors.js'
import { formatShape } from '../errors/wording.js'
import { asBuffer, copyBytes, uninitialisedBytes } from '../runtime/memory.js'
import { elementBytes } from '../tensor/padding.js'
import { byteCount, sameShape, type Shape } from '../tensor/shape.js'
import { Tensor } from '../tensor/tensor.js'
import { copyCorner } from './copy-corner.js'

/** Where values come from, for errors. */
export interface Origin {
  field: string
  /** Names the sample at a position in the batch, such as "sample 17 (roses/12.jpg)". */
  sample(position: number): string
  /** Its values are clips, whose first axis is their channels. */
  isAudio?: boolean
}

export type TensorInfo = Pick<Tensor, 'dtype' | 'shape' | 'quantization'>

export function mismatch(origin: Origin, position: number, is: string, firstIs: string, fix: string): BatchscopeError {
  const { field } = origin
  return new BatchscopeError(
    'COLLATE_FAILED',
    `Cannot stack field "${field}": ${origin.sample(position)} is ${is}, ${origin.sample(0)} is ${firstIs}.\n${fix}`,
    { field, stage: 'collate' },
  )
}

export function emptyBatch(): BatchscopeError {
  return new BatchscopeError('COLLATE_FAILED', 'Cannot collate an empty batch.\nGive it at least one sample.', {
    stage: 'collate',
  })
}

function typeName({ dtype, quantization }: TensorInfo): string {
  return quantization ? `${dtype} (scale ${quantization.scale}, zero point ${quantization.zeroPoint})` : dtype
}

/** `padAxis` names one axis, so it is advised only where it would not unpad another that varies. */
function adviceFor(
  axis: number,
  tensors: readonly TensorInfo[],
  origin: Origin,
  paddedAxes: readonly number[],
): string {
  const [{ shape: first }] = tensors
  if (origin.isAudio && axis === 0) {
    return 'The clips differ in their channels. Add a mono transform, which mixes each down to one.'
  }
  if (paddedAxes.length === 0)
    return `Add a ${first.length > 2 ? 'resize or crop' : 'padOrTrim'} transform, or use the pad collator.`
  if (origin.isAudio) return 'Remove "collate.padAxis", so that the frames are padded.'
  const othersVary = tensors.some(({ shape }) => shape.some((size, other) => other !== axis && size !== first[other]))
  const instead = othersVary ? '' : `, or if no other axis varies set "collate.padAxis" to ${axis}`
  return `Axis ${axis} is not padded. Add a padOrTrim transform with "axis": ${axis}${instead}.`
}

/** The shape that holds every tensor. They must agree on dtype, on rank, and on each axis but `paddedAxes`. */
export function commonShape(tensors: readonly TensorInfo[], origin: Origin, paddedAxes: readonly number[] = []): Shape {
  const [first] = tensors
  if (!first) throw emptyBatch()
  const common = [...first.shape]
  tensors.forEach((tensor, position) => {
    if (typeName(tensor) !== typeName(first)) {
      throw mismatch(origin, position, typeName(tensor), typeName(first), 'Add a cast transform, so that they agree.')
    }
    if (sameShape(tensor.shape, first.shape)) return
    const refuse = (fix: string): BatchscopeError =>
      mismatch(origin, position, formatShape(tensor.shape), formatShape(first.shape), fix)
    if (tensor.shape.length !== common.length) throw refuse('Give every sample the same number of dimensions.')
    tensor.shape.forEach((size, axis) => {
      if (paddedAxes.includes(axis)) common[axis] = Math.max(common[axis], size)
      else if (size === common[axis]) return
      else throw refuse(adviceFor(axis, tensors, origin, paddedAxes))
    })
  })
  return common
}

/** Gives memory for a stacked tensor. It may hold anything. */
export type Allocate = (byteLength: number) => Uint8Array

/** Stacks tensors that `commonShape` has checked, padding any that is smaller than `shape`. */
export function stackTo(
  tensors: readonly Tensor[],
  shape: Shape,
  padValue: number,
  allocate: Allocate = uninitialisedBytes,
): Tensor {
  const [{ dtype, quantization }] = tensors
  const stacked = [tensors.length, ...shape]
  const even = tensors.every((tensor) => sameShape(tensor.shape, shape))
  const padding = even ? undefined : elementBytes(tensors[0], padValue)
  const batch = new Tensor(dtype, stacked, allocate(byteCount(dtype, stacked)), quantization)
  if (padding) asBuffer(batch.bytes).fill(padding.some(Boolean) ? padding : 0)
  tensors.forEach((tensor, position) => {
    if (even) copyBytes(batch.bytes, position * tensor.bytes.length, tensor.bytes)
    else copyCorner(tensor, batch.row(position))
  })
  return batch
}

export function positionalOrigin(field: string): Origin {
  return { field, sample: (position) => `sample ${position}` }
}

/** Stacks tensors of one dtype and shape along a new first axis. */
export function stack(tensors: readonly Tensor[]): Tensor {
  return stackTo(tensors, commonShape(tensors, positionalOrigin('value')), 0)
}
