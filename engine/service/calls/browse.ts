import { z } from 'zod'
import type { AudioClip, SamplePreview } from '../../inspect/preview/preview-types.js'
import type { Measure } from '../../inspect/query/query-types.js'
import type { Statistics } from '../../inspect/statistics/statistics-types.js'
import type { Progress } from '../../runtime/task.js'
import { takes } from './call.js'

/** The result of a query, which stays in the service. Other calls name it by its `id`. */
export interface Selection {
  id: number
  length: number
}

export interface Found {
  index: number
  /** Absent when the selection leaves the sample out. */
  position?: number
}

export const MOST_PREVIEWS = 256

const split = z.string()
const field = z.string()
const index = z.int().min(0)
/** Without one, a sample's position is its index. */
const selection = z.int().optional()
const measure = z.enum(['value', 'width', 'height', 'length', 'seconds'])
const bound = z.union([z.number(), z.bigint()]).optional()
const text = z.string().max(32_768)

const filter = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('class'), field, labels: z.array(z.number()) }),
  z.strictObject({ kind: z.literal('missing'), field }),
  z.strictObject({ kind: z.literal('text'), field: field.optional(), text, exact: z.boolean().optional() }),
  z.strictObject({ kind: z.literal('between'), field, from: text.optional(), to: text.optional() }),
  z.strictObject({
    kind: z.literal('range'),
    field,
    measure: z.union([measure, z.enum(['elements', 'size'])]),
    min: bound,
    max: bound,
    open: z.boolean().optional(),
  }),
])
const query = z.strictObject({
  filters: z.array(filter),
  sort: z.strictObject({ field, measure: measure.optional(), descending: z.boolean() }).optional(),
})

export const browseCalls = {
  /** Answers for the first few positions only. Ask again for the rest while they are still wanted. */
  'browse.previews': takes(
    z.strictObject({
      split,
      selection,
      positions: z.array(index).min(1).max(MOST_PREVIEWS),
      fields: z.array(field),
      side: z.int().min(1).max(4096),
    }),
  ).returns<SamplePreview[]>(),
  /** For each of the split's fields, in order: what it can be filtered and sorted by. */
  'browse.measures': takes(split).returns<Measure[][]>(),
  'browse.query': takes(z.strictObject({ split, query })).returns<Selection, Progress>(),
  'browse.find': takes(z.strictObject({ split, selection, text: text.min(1) })).returns<Found | undefined>(),
  'browse.statistics': takes(split).returns<Statistics, Partial<Statistics>>(),
  /** The statistics wait until this call is cancelled. */
  'browse.holdStatistics': takes(split).returns(),
  'browse.audioClip': takes(z.strictObject({ split, index, field })).returns<AudioClip>(),
}
