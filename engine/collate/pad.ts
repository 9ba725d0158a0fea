import type { CollateConfig } from './options.js'
import { filledTensor } from '../tensor/padding.js'
import type { Shape } from '../tensor/shape.js'
import { Tensor } from '../tensor/tensor.js'
import type { OutputField } from '../ops/pipeline/op.js'
import { copyCorner } from './copy-corner.js'

export interface PadOptions extends Pick<CollateConfig, 'kind' | 'padAxis'> {
  padValue: number | Record<string, number>
  /** For each sample that an op has padded already, the part of it that is real. */
  realShapes?: (Shape | undefined)[]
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
  if (kind !== 'pad' || rank === 0) return []
  const byOps = (field?.paddedAlong ?? []).map((axis) => (axis + rank) % rank)
  // A clip's length is its frames, however many channels it is given.
  const counted = field?.kind === 'audio' ? byOps.filter((axis) => axis === rank - 1) : byOps
  // Which axis of an undeclared field varies is only a guess, and an op's own axis replaces that.
  const guessed = field?.kind === 'any' && padAxis === undefined && counted.length > 0
  return [...new Set([...(guessed ? [] : varyingAxes(rank, padAxis, field)), ...counted])].sort((a, b) => a - b)
}

export function padValueOf({ padValue }: PadOptions, field?: OutputField): number {
  if (typeof padValue === 'number') return field?.padValue ?? padValue
  return field && Object.hasOwn(padValue, field.name) ? padValue[field.name] : (field?.padValue ?? 0)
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
  if (options.kind !== 'pad') return { [`${name}__lengths`]: lengths }
  const mask = Tensor.zeros('bool', [shapes.length, ...axes.map((axis) => common[axis])])
  sizes.forEach((size, position) => copyCorner(filledTensor(mask, size, 1), mask.row(position)))
  return { [`${name}__lengths`]: lengths, [`${name}__mask`]: mask }
}
