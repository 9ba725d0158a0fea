import { openReader, type DatasetDescription } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import { MEDIA_FILES, type Media } from '../../formats/fields.js'
import type { FolderState } from '../../formats/folder/reader.js'
import { Code, dictionary, type PythonValue } from '../literals.js'
import type { ExportFile, ExportInput } from '../types.js'
import { bound, unsupported } from './python-code.js'

/** How Python opens one split. */
export interface PythonReader {
  /** A function from the root folder to an object with `len()`, `key(index)` and `read(index, field)`. */
  open: Code
  /** Whether it gives images and audio as the bytes of files, and not as arrays. */
  encoded: boolean
  files?: ExportFile[]
}

export interface ReaderInput extends ExportInput {
  split: string
  description: DatasetDescription
  /** The fields that are loaded, and any that the sampler reads. */
  fields: Field[]
}

type ReaderWriter = (input: ReaderInput) => PythonReader | Promise<PythonReader>

async function mediaFolder(
  media: Media,
  { source, withinRoot, split, description }: ReaderInput,
): Promise<PythonReader> {
  const { labels } = description.state as FolderState
  const folder = source.folders?.[split]
  if (folder !== undefined && withinRoot === '') {
    const open = bound(labels ? 'class_folders' : 'flat_folder', { folder, pattern: MEDIA_FILES[media].source })
    return { open, encoded: true }
  }
  const reader = await openReader(description)
  const keys = Array.from({ length: description.length }, (_, index) => reader.key(index))
  const name = `files-${Object.keys(source.splits).indexOf(split)}.json`
  const text = `${JSON.stringify({ version: 1, keys, labels: labels && [...labels] })}\n`
  return { open: bound('listed_files', { listing: name }), encoded: true, files: [{ name, text }] }
}

function arrays(columns: [field: string, parts: PythonValue[][]][]): PythonReader {
  return { open: bound('Arrays', { fields: dictionary(columns) }), encoded: false }
}

function idx({ source, split, description }: ReaderInput): PythonReader {
  return arrays(description.fields.map(({ name }, at) => [name, [[bound('read_idx'), source.files[split][at]]]]))
}

const WRITERS: Partial<Record<string, ReaderWriter>> = {
  'image-folder': (input) => mediaFolder('image', input),
  'audio-folder': (input) => mediaFolder('audio', input),
  idx,
}

export async function pythonReader(input: ReaderInput): Promise<PythonReader> {
  const write = WRITERS[input.source.format]
  if (!write) throw unsupported(`the dataset format "${input.source.format}"`, 'Save the data in another format')
  return write(input)
}
