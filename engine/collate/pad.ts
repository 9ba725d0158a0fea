import type { CollateConfig } from './options.js'
import { filledTensor } from '../tensor/padding.js'
import { elementCount, type Shape } from '../tensor/shape.js'
import { Tensor } from '../tensor/tensor.js'
import type { OutputField } from '../ops/pipeline/op.js'
import { isSequence } from '../ops/text/plan.js'
import { idTensor } from '../ops/text/sequence.js'
import { IGNORED } from '../ops/text/types.js'
import { itemSize } from '../tensor/dtype.js'
import { copyCorner } from './copy-corner.js'
import type { Allocate } from './stack.js'

export interface PadOptions extends Pick<CollateConfig, 'kind' | 'padAxis' | 'padSide'> {
  padValue: number | Record<string, number>
  /** For each sample that an op has padded already, the part of it that is real. */
  realShapes?: (Shape | undefined)[]
  /** For a field's own tensor, and not those nested in it. */
  allocate?: Allocate
}

function varyingAxes(rank: number, padAxis?: number, field?: OutputField): number[] {
  const known = field && !field.opaque && field.shape.length === rank ? field.shape : undefined
  if (known && !known.includes(null)) return []
  if (padAxis !== undefined && padAxis >= -rank && padAxis < rank) return [(padAxis + rank) % rank]
  if (field?.kind === 'audio') return [rank - 1]
  if (field?.kind === 'image' && rank >= 2) return [rank - 2, rank - 1]
  return known ? known.flatMap((size, axis) => (size === null ? [axis] : [])) : [0]
}

/** The axes that the collator or an op pads. They come from the field, so every batch has the same keys. */
export function paddedAxes(rank: number, { kind, padAxis }: PadOptions, field?: OutputField): number[] {
  if (field?.objects && rank > 0) return field.objects.holds === 'masks' ? [...Array(rank).keys()] : [0]
  if (field && isSequence(field)) return [0]
  if (kind !== 'pad' || rank === 0) return []
  const byOps = (field?.paddedAlong ?? []).map((axis) => (axis + rank) % rank)
  // A clip's length is its frames, however many channels it is given.
  const counted = field?.kind === 'audio' ? byOps.filter((axis) => axis === rank - 1) : byOps
  // Which axis of an undeclared field varies is only a guess, and an op's own axis replaces that.
  const guessed = field?.kind === 'any' && padAxis === undefined && counted.length > 0
  return [...new Set([...(guessed ? [] : varyingAxes(rank, padAxis, field)), ...counted])].sort((a, b) => a - b)
}

/** The one number of `padValue` may be a token, which would be trained on. */
export function ignoredLabel(padValue: number): number {
  return padValue < 0 ? padValue : IGNORED
}

/** For ids, `field.padValue` is their tokenizer's pad token. */
export function padValueOf({ padValue }: PadOptions, field?: OutputField): number {
  if (field && typeof padValue === 'object' && Object.hasOwn(padValue, field.name)) return padValue[field.name]
  const common = typeof padValue === 'number' ? padValue : 0
  if (field?.role === 'labels' && !field.dtype?.startsWith('uint')) return ignoredLabel(common)
  const isChosen = field?.tokens && (field.role ? common > 0 : common !== 0)
  return isChosen ? common : (field?.padValue ?? (field?.role ? Math.max(0, common) : common))
}

/** Pictures, and the objects in them, keep their origin. */
export function padsOnLeft(axes: readonly number[], { padSide }: PadOptions, field?: OutputField): boolean {
  return padSide === 'left' && axes.length === 1 && field?.kind !== 'image' && !field?.objects
}

/** Moves the padding of each sample, which has `lengths` real places along its `axis`, to the start of that axis. */
export function movePaddingLeft({ bytes, shape, dtype }: Tensor, axis: number, lengths: readonly number[]): void {
  const step = elementCount(shape.slice(axis + 2)) * itemSize(dtype)
  const [lineBytes, linesEach] = [step * shape[axis + 1], elementCount(shape.slice(1, axis + 1))]
  for (let line = 0; line < linesEach * shape[0]; line++) {
    const own = bytes.subarray(line * lineBytes, (line + 1) * lineBytes)
    const real = step * lengths[Math.floor(line / linesEach)]
    const padding = Uint8Array.from(own.subarray(real))
    own.copyWithin(padding.length, 0, real).set(padding)
  }
}

/**
 * `lengths` is `[N]`, or `[N, axes]` for several axes. `mask` spans the padded axes, and is true on real values. Of
 * objects they tell only the count, and the mask comes only with the pad collator.
 */
export function paddingRecord(
  name: string,
  shapes: readonly Shape[],
  common: Shape,
  options: PadOptions,
  field?: OutputField,
): Record<string, Tensor> {
  const axes = paddedAxes(common.length, options, field).slice(0, field?.objects ? 1 : undefined)
  if (axes.length === 0) return {}
  const sizes = shapes.map((shape) => axes.map((axis) => shape[axis]))
  const lengths = Tensor.from('int64', sizes.flat(), axes.length === 1 ? [shapes.length] : [shapes.length, axes.length])
  if (options.kind !== 'pad' && !field?.tokens) return { [`${name}__lengths`]: lengths }
  const mask = Tensor.zeros('bool', [shapes.length, ...axes.map((axis) => common[axis])])
  sizes.forEach((size, position) => {
    const start = position * mask.shape[1]
    if (size.length === 1) mask.bytes.fill(1, start, start + size[0])
    else copyCorner(filledTensor(mask, size, 1), mask.row(position))
  })
  if (padsOnLeft(axes, options, field)) movePaddingLeft(mask, 0, sizes.flat())
  return {
    ...(field?.attentionMask !== undefined && { [field.attentionMask]: idTensor(mask.bytes).reshape(mask.shape) }),
    ...(options.kind === 'pad' && { [`${name}__lengths`]: lengths, [`${name}__mask`]: mask }),
  }
}
