import { Code } from '../../codegen/literals.js'
import type { Field } from '../../dataset/sample.js'
import { isDType } from '../../tensor/dtype.js'
import { checkFill } from '../picture/fill-box.js'
import type { Filter } from '../picture/geometry.js'
import type { Margins, Sampling } from '../picture/step.js'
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
export function torchInterpolation(filter: Filter, usual: Filter = 'bilinear'): Code | undefined {
  return filter === usual ? undefined : new Code(`v2.InterpolationMode.${filter.toUpperCase()}`)
}

export function marginsOf(padding: number | [number, number] | Margins): Margins {
  if (typeof padding === 'number') return [padding, padding, padding, padding]
  return padding.length === 2 ? [...padding, ...padding] : padding
}

export function anglesOf(degrees: number | [number, number]): [min: number, max: number] {
  return typeof degrees === 'number' ? [-degrees, degrees] : degrees
}

type Colour = number | number[]
type FillByField = Partial<Record<string, Colour>>

interface Filling {
  fill?: Colour | FillByField
}

export function namesFields(fill: Filling['fill']): fill is FillByField {
  return typeof fill === 'object' && !Array.isArray(fill)
}

/** What an op pads this field with: one value, or one for each channel. */
export function fillOf({ fill }: Filling, { name }: Field): number[] {
  const own = namesFields(fill) ? (Object.hasOwn(fill, name) ? fill[name] : 0) : fill
  return [own ?? 0].flat()
}

export function samplingOf(config: Filling & { interpolation: Filter }, field: Field): Sampling {
  return { filter: config.interpolation, fill: fillOf(config, field) }
}

/** Undefined for torchvision's default. It refuses a value that torch would wrap around. */
export function torchFill(config: Filling, field: Field): Colour | undefined {
  const fill = fillOf(config, field)
  if (isDType(field.dtype)) checkFill(field.dtype, fill)
  return fill.length > 1 ? fill : fill[0] || undefined
}
