import { z } from 'zod'
import { LONGEST_SIDE } from '../picture/geometry.js'

const pixels = z.int().min(1).max(LONGEST_SIDE)
const size = z.union([pixels, z.tuple([pixels, pixels])]).describe('One side, or [height, width], in pixels.')
const interpolation = z.enum(['bilinear', 'bicubic', 'nearest']).default('bilinear')
const probability = z.number().min(0).max(1).default(0.5).describe('The chance that it applies.')

function range(bound: z.ZodNumber): z.ZodTuple<[z.ZodNumber, z.ZodNumber], null> {
  return z.tuple([bound, bound]).refine(([low, high]) => low <= high, 'must be [min, max], with min no larger than max')
}

/** What an op builds its schema from. It is handed this, so that workers need not load zod, which is slow. */
export const schemaKit = { z, pixels, size, interpolation, probability, range }

export type SchemaKit = typeof schemaKit

export type ConfigOf<Schema extends (kit: SchemaKit) => z.ZodType> = z.output<ReturnType<Schema>>
