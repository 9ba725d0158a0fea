import { z } from 'zod'
import { tableOptions } from './table-options.js'

export const datasetSchema = z.strictObject({
  path: z.string().min(1).describe('A file, folder, glob or brace pattern, relative to the config file.'),
  format: z.string().optional().describe('The format, where the path holds more than one kind of data.'),
  split: z.string().optional().describe('Defaults to "train" where there is one.'),
  fields: z.array(z.string()).min(1).optional().describe('The fields to load. Defaults to all.'),
  exclude: z.array(z.string()).default([]).describe('Keys of samples to leave out.'),
  excludeDigests: z
    .record(z.string(), z.string())
    .optional()
    .describe('For excluded rows: a digest of each, which keeps the exclusion with its sample when rows move.'),
  classes: z
    .union([z.array(z.string()), z.record(z.string(), z.int().min(0))])
    .optional()
    .describe('Class names in label order, or a map from class name to label.'),
  ...tableOptions,
})

export type DatasetConfig = z.output<typeof datasetSchema>
export type DatasetConfigInput = z.input<typeof datasetSchema>

export const decodeSchema = z.strictObject({
  jpeg: z.enum(['fast', 'exact']).default('fast').describe('"exact" gives the same pixels as Pillow.'),
  exif: z.enum(['ignore', 'apply']).default('ignore').describe('Whether to turn photos upright.'),
  indices: z
    .array(z.string())
    .optional()
    .describe('Mask fields, read as one channel of palette indices or grey values.'),
})

export type DecodeConfig = z.output<typeof decodeSchema>
