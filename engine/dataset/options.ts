import { z } from 'zod'
import { boxOptions } from './box-options.js'
import { DEFAULT_DECODE } from './default-decode.js'
import { mediaOptions } from './media-options.js'
import { splitOptions } from './split-options.js'
import { namedRecord, tableOptions } from './table-options.js'

const somePaths = z.union([z.string().min(1), z.array(z.string().min(1)).min(1)])

const isColour = (text: string): boolean =>
  /^\d+, *\d+, *\d+$/.test(text) && text.split(',').every((level) => Number(level) <= 255)
const maskColours = namedRecord(z.int().min(0).max(255)).refine(
  (ids) => Object.keys(ids).length > 0 && Object.keys(ids).every(isColour),
  'must give colours their ids, as in { "0,0,0": 0, "128,64,128": 1 }',
)

export const datasetSchema = z.strictObject({
  path: z
    .string()
    .min(1)
    .describe(
      'A file, folder, glob or brace pattern, relative to the config file, or an s3://, https:// or hf:// URL.',
    ),
  format: z.string().optional().describe('The format, where the path holds more than one kind of data.'),
  files: namedRecord(somePaths)
    .refine((files) => Object.keys(files).length > 0, 'must name a split, as in { "train": "train.csv" }')
    .optional()
    .describe('For each split: a file, folder or pattern, or a list of them, from "path".'),
  subset: z.string().min(1).optional().describe('Which config of a Hugging Face dataset to read.'),
  skipExtensions: z.array(z.string().min(1)).optional().describe('Kinds of file to leave out, such as ["gif"].'),
  split: z.string().optional().describe('Defaults to "train" where there is one.'),
  fields: z.array(z.string()).min(1).optional().describe('The fields to load. Defaults to all.'),
  exclude: z.array(z.string()).default([]).describe('Keys of samples to leave out.'),
  excludeDigests: namedRecord(z.string())
    .optional()
    .describe('For excluded rows: a digest of each, which keeps the exclusion with its sample when rows move.'),
  classes: z
    .union([z.array(z.string()), namedRecord(z.int().min(0))])
    .optional()
    .describe('Class names in label order, or a map from class name to label.'),
  maskColors: z
    .union([maskColours, z.literal(false)])
    .optional()
    .describe('For a folder of masks in colour: the class id of each "R,G,B". False keeps their three channels.'),
  ...mediaOptions,
  ...boxOptions,
  ...splitOptions,
  ...tableOptions,
})

export type DatasetConfig = z.output<typeof datasetSchema>
export type DatasetConfigInput = z.input<typeof datasetSchema>

export const decodeSchema = z.strictObject({
  jpeg: z.enum(['exact', 'fast']).default(DEFAULT_DECODE.jpeg).describe('"exact" gives the same pixels as Pillow.'),
  exif: z
    .enum(['auto', 'ignore', 'apply'])
    .default(DEFAULT_DECODE.exif)
    .describe('Whether to turn photos upright. "auto" does so in Hugging Face Image columns.'),
  grey16: z
    .enum(['keep', 'scale'])
    .default(DEFAULT_DECODE.grey16)
    .describe('Whether 16-bit grey stays uint16, or becomes 8-bit RGB.'),
  indices: z
    .array(z.string())
    .optional()
    .describe('The mask fields, read as one channel of class numbers. Defaults to those found in the data.'),
  sampleRate: z.int().positive().optional().describe("The rate that every clip must have. Defaults to the data's."),
})

export type DecodeConfig = z.output<typeof decodeSchema>
