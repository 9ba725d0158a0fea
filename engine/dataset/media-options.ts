import { z } from 'zod'
import { namedRecord } from './table-options.js'

const template = z.string().regex(/\{[^{}]+\}/, 'must name a column in braces, such as "images/{id}.jpg"')

/** The `dataset` keys that say where images and clips are, and what their labels and splits are. */
export const mediaOptions = {
  media: namedRecord(z.union([template, namedRecord(template)]))
    .optional()
    .describe('Image or audio fields made from a table, each a path such as "images/{id}.jpg", or one for each split.'),
  labels: z
    .string()
    .regex(/^(folders|none)$|\{label\}/, 'must be "folders", "none" or a pattern such as "{label}_*.jpg"')
    .optional()
    .describe('What labels a folder of images or clips: "folders", "none" or a pattern such as "{label}_*.jpg".'),
  splitLists: namedRecord(z.string().min(1))
    .optional()
    .describe('For each split, a text file that names its images or clips, one a line.'),
  multiLabel: namedRecord(z.string().min(1))
    .optional()
    .describe('Columns with several labels a sample, each with the text between its labels, such as " ".'),
}
