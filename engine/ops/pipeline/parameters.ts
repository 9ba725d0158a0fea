import { z } from 'zod'
import { Code } from '../../codegen/literals.js'
import type { Field } from '../../dataset/sample.js'
import type { Filter } from '../picture/geometry.js'
import type { OutputField } from './op.js'

export const LONGEST_SIDE = 16_384

export const pixels = z.int().min(1).max(LONGEST_SIDE)
export const size = z.union([pixels, z.tuple([pixels, pixels])]).describe('One side, or [height, width], in pixels.')
export const interpolation = z.enum(['bilinear', 'bicubic', 'nearest']).default('bilinear')
export const probability = z.number().min(0).max(1).default(0.5).describe('The chance that it applies.')

export function range(bound: z.ZodNumber): z.ZodTuple<[z.ZodNumber, z.ZodNumber], null> {
  return z.tuple([bound, bound]).refine(([low, high]) => low <= high, 'must be [min, max], with min no larger than max')
}

type Size = z.output<typeof size>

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
