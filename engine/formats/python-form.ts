import type { Code } from '../codegen/literals.js'
import type { DatasetDescription } from '../dataset/description.js'
import type { DecodeConfig } from '../dataset/options.js'
import type { Source } from './source.js'

/** How the PyTorch export opens one split. */
export interface PythonReader {
  /** A function from the root folder to an object with `len()`, `key(index)` and `read(index, field)`. */
  open: Code
  /** Whether it gives images as arrays, and not as the bytes of files. */
  decoded?: boolean
  /** A file that it needs beside the script. */
  listing?: { name: string; text: string }
}

export interface PythonContext {
  source: Source
  split: string
  /** As the same format's indexer made it. */
  description: DatasetDescription
  /** The fields that are loaded, and any that the sampler reads. */
  fields: readonly string[]
  /** Whether the dataset's path is its root, and not a file or pattern inside it. */
  wholeFolder: boolean
  exif: DecodeConfig['exif']
  warn: (message: string) => void
  /** The form of another format, for data that holds some. */
  formOf: (format: string) => Promise<PythonForm>
}

export type PythonForm = (context: PythonContext) => PythonReader | Promise<PythonReader>
