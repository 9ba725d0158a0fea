import { z } from 'zod'
import { namedRecord } from './table-options.js'

const splitValue = z.union([z.string(), z.number(), z.boolean()])

const holdoutSchema = z.strictObject({
  splits: namedRecord(z.number().gt(0).lt(1))
    .refine((shares) => Object.keys(shares).length > 0, 'must name a split, as in { "val": 0.2 }')
    .refine(
      (shares) => Object.values(shares).reduce((sum, share) => sum + share, 0) < 1 - 1e-9,
      'must add up to less than 1, since train keeps the rest',
    )
    .describe('Each new split, with its share of train.'),
  stratify: z
    .union([z.string(), z.literal(false), z.null()])
    .optional()
    .describe('The field whose values each keep their share, or false for none. Defaults to the label.'),
  group: z.string().optional().describe('A field, such as a patient, whose samples stay on one side.'),
  seed: z.int().min(0).default(0).describe('Chooses the samples. The top-level seed does not.'),
})

const splitBySchema = z.strictObject({
  field: z.string().describe('The column that holds the split or fold of each sample.'),
  splits: namedRecord(z.union([splitValue, z.array(splitValue).min(1)]))
    .optional()
    .describe('Each split, with the values that go to it. The rest stay in train. Unset, each value names a split.'),
})

const indicesSchema = z.strictObject({
  of: z.int().min(1).describe('How many samples the split had when they were listed.'),
  keep: z.string().describe('Indices and ranges, in order, such as "0-99 104 7".'),
})

export type Holdout = z.output<typeof holdoutSchema>
export type SplitBy = z.output<typeof splitBySchema>

/** The `dataset` keys that choose each split's samples. */
export const splitOptions = {
  indices: namedRecord(indicesSchema).optional().describe('For each split, the only samples to keep, as in a Subset.'),
  splitBy: splitBySchema.optional().describe('Divides train by a split or fold column.'),
  holdout: holdoutSchema.optional().describe('Carves splits out of train at random.'),
}
