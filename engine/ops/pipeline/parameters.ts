import { Code } from '../../codegen/literals.js'
import type { Field } from '../../dataset/sample.js'
import type { Filter } from '../picture/geometry.js'
import type { OutputField } from './op.js'

type Size = number | [number, number]

/** torchvision's `size`, as [height, width]. */
export function sizePair(given: Size): [height: number, width: number] {
  return typeof given === 'number' ? [given, given] : given
}

export function withImageSize(field: OutputField, sides: (number | null)[]): OutputField {
  return { ...field, shape: [...field.shape.slice(0, -2), ...sides] }
}

/** The output of an op that gives images of its `size`. */
export function cropOutput(config: { size: Size }, field: OutputField): OutputField {
  return withImageSize(field, sizePair(config.size))
}

export function cropStart(field?: Field): { size: Size } {
  return { size: field?.shape.at(-1) ?? 224 }
}

/** Undefined for torchvision's default. */
export function torchInterpolation(filter: Filter): Code | undefined {
  return filter === 'bilinear' ? undefined : new Code(`transforms.InterpolationMode.${filter.toUpperCase()}`)
}
