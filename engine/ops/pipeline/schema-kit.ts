import { z } from 'zod'
import { LONGEST_SIDE } from '../picture/geometry.js'

const pixels = z.int().min(1).max(LONGEST_SIDE)
const size = z.union([pixels, z.tuple([pixels, pixels])]).describe('One side, or [height, width], in pixels.')
const filter = z.enum(['bilinear', 'bicubic', 'nearest'])
const interpolation = filter.default('bilinear')
const nearest = filter.default('nearest')
const probability = z.number().min(0).max(1).default(0.5).describe('The chance that it applies.')

function range(bound: z.ZodNumber): z.ZodTuple<[z.ZodNumber, z.ZodNumber], null> {
  return z.tuple([bound, bound]).refine(([low, high]) => low <= high, 'must be [min, max], with min no larger than max')
}

const margin = z.int().min(0).max(LONGEST_SIDE)
const margins = z
  .union([margin, z.tuple([margin, margin]), z.tuple([margin, margin, margin, margin])])
  .describe('All sides, [left and right, top and bottom], or [left, top, right, bottom].')
const paddingMode = z.enum(['constant', 'edge', 'reflect', 'symmetric']).default('constant')
const colour = [z.number(), z.array(z.number()).min(1)] as const
const fill = z
  .union([...colour, z.record(z.string(), z.union(colour))])
  .default(0)
  .describe('One value, one for each channel, or those by field, such as { "image": 114, "mask": 255 }.')
const degrees = z.union([z.number().min(0), range(z.number())]).describe('The most to either side, or [min, max].')
const center = z.tuple([z.number(), z.number()]).optional().describe('[x, y] in pixels. By default, the middle.')

const hertz = z.int().min(1).max(10_000_000)

/** An op within another. The registry's own type would be circular here. */
export interface NestedOp {
  op: string
  [parameter: string]: unknown
}

/** What an op builds its schema from. It is handed this, so that workers need not load zod, which is slow. */
export const schemaKit = {
  z,
  pixels,
  size,
  interpolation,
  nearest,
  probability,
  range,
  margins,
  paddingMode,
  fill,
  degrees,
  center,
  hertz,
}

export type SchemaKit = typeof schemaKit & {
  /** Any op, for one that holds others. */
  op: z.ZodType<NestedOp, NestedOp>
}

export type ConfigOf<Schema extends (kit: SchemaKit) => z.ZodType> = z.output<ReturnType<Schema>>
