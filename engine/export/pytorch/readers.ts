import { openReader, type DatasetDescription } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import type { ArraysState } from '../../formats/arrays/reader.js'
import { MEDIA_FILES, type Media } from '../../formats/fields.js'
import type { FolderState } from '../../formats/folder/reader.js'
import { stringAt } from '../../formats/string-table.js'
import { tableLayoutOf } from '../../formats/table/layout.js'
import type { TarFolderState } from '../../formats/tar/tar-folder-reader.js'
import type { WebDatasetState } from '../../formats/tar/webdataset-reader.js'
import { dictionary, type Code, type PythonValue } from '../../codegen/literals.js'
import type { ExportFile, ExportInput } from '../types.js'
import { checkForPyarrow } from './pyarrow-limits.js'
import { bound, CLASSES, pythonPath, unsupported } from '../../codegen/python-code.js'
import { tableOpener } from './table-reader.js'

/** How Python opens one split. */
export interface PythonReader {
  /** A function from the root folder to an object with `len()`, `key(index)` and `read(index, field)`. */
  open: Code
  /** Whether it gives images as arrays, and not as the bytes of files. */
  decoded?: boolean
  listing?: ExportFile
}

export interface ReaderInput extends ExportInput {
  split: string
  description: DatasetDescription
  /** The fields that are loaded, and any that the sampler reads. */
  fields: Field[]
}

type ReaderWriter = (input: ReaderInput) => PythonReader | Promise<PythonReader>

/** Writes the samples down, where the rules that found them are too long to repeat in Python. */
async function listSamples({ source, split, description }: ReaderInput, labels?: Int32Array): Promise<ExportFile> {
  const reader = await openReader(description)
  const keys = Array.from({ length: description.length }, (_, index) => reader.key(index))
  reader.close?.()
  const text = `${JSON.stringify({ version: 1, keys, labels: labels && [...labels] })}\n`
  return { name: `samples-${Object.keys(source.splits).indexOf(split)}.json`, text }
}

function metadataFolder(
  { description, fields, onWarning }: ReaderInput,
  metadata: DatasetDescription,
  isShared: boolean,
): PythonReader {
  const table = tableLayoutOf(metadata)!
  const { columns, labels } = description.state as FolderState
  const media = columns.map(({ field }) => {
    const own = `${field}_file_name`
    return [field, table.fields.some(({ name }) => name === own) ? own : 'file_name'] as const
  })
  const wanted = [...fields.map(({ name }) => name), ...media.map(([, column]) => column)]
  checkForPyarrow(metadata, wanted, onWarning)
  const topFolder = (index: number): string => stringAt(columns[0].keys, index).split('/')[0]
  const inOneFolder = Array.from({ length: description.length }).every((_, at) => topFolder(at) === topFolder(0))
  const open = bound('folders.MetadataFolder', {
    table: tableOpener(table, 'parquet', wanted),
    media: dictionary(media),
    folder: isShared ? `${topFolder(0)}/` : undefined,
    class_depth: labels && Number(inOneFolder),
    classes: labels && CLASSES,
  })
  return { open }
}

async function mediaFolder(media: Media, input: ReaderInput): Promise<PythonReader> {
  const { labels, metadata } = input.description.state as FolderState
  // One metadata file may be shared by all splits, each in a folder of its own.
  if (metadata) return metadataFolder(input, metadata.table, metadata.rows.length < metadata.table.length)
  const folder = input.source.folders?.[input.split]
  if (folder !== undefined && input.withinRoot === '') {
    return {
      open: bound(labels ? 'folders.class_folders' : 'folders.flat_folder', {
        folder,
        pattern: MEDIA_FILES[media].source,
        classes: labels && CLASSES,
      }),
    }
  }
  const listing = await listSamples(input, labels)
  return { open: bound('folders.listed_files', { listing: pythonPath(listing.name) }), listing }
}

function arraysOf(columns: [field: string, parts: PythonValue[][]][], sharedSplit?: string): PythonReader {
  const suffix = sharedSplit === undefined ? undefined : `/${sharedSplit}`
  return { open: bound('arrays.Arrays', { fields: dictionary(columns), key_suffix: suffix }), decoded: true }
}

function idx({ source, split, description }: ReaderInput): PythonReader {
  return arraysOf(
    description.fields.map(({ name, kind }, at) => [
      name,
      [[bound(kind === 'image' ? 'arrays.read_idx_images' : 'arrays.read_idx'), source.files[split][at]]],
    ]),
  )
}

function arrays({ source, description, fields }: ReaderInput): PythonReader {
  // The first column gives the keys, so it stays even when it is not loaded.
  const state = description.state as ArraysState
  const columns = state.columns.filter(({ field }, at) => {
    return at === 0 || fields.some(({ name }) => name === field)
  })
  const read = bound(`arrays.read_${source.format}`)
  return arraysOf(
    columns.map(({ field, parts }) => [
      field,
      parts.map(({ key, name }) => (source.format === 'npy' ? [read, key] : [read, key, name])),
    ]),
    state.sharedSplit,
  )
}

function webDataset({ source, split, description, fields }: ReaderInput): PythonReader {
  const { labels } = description.state as WebDatasetState
  const decoders = fields.flatMap(({ name, kind }): [string, Code][] => {
    if (kind === 'text' || kind === 'json') return [[name, bound(`archives.member_${kind}`)]]
    if (kind === 'tensor' || kind === 'any') return [[name, bound('archives.member_array')]]
    const classes = labels.has(name) ? dictionary([...labels.get(name)!]) : undefined
    return kind === 'label' ? [[name, bound('archives.member_label', { classes })]] : []
  })
  return { open: bound('archives.TarShards', { files: source.files[split], decoders: dictionary(decoders) }) }
}

async function tarFolders(input: ReaderInput): Promise<PythonReader> {
  const { shards, shard, labels } = input.description.state as TarFolderState
  const files = [...new Set(shard)].map((at) => shards[at].file.key)
  const listing = await listSamples(input, labels)
  return { open: bound('archives.TarFolders', { files, listing: pythonPath(listing.name) }), listing }
}

const WRITERS: Partial<Record<string, ReaderWriter>> = {
  'image-folder': (input) => mediaFolder('image', input),
  'audio-folder': (input) => mediaFolder('audio', input),
  idx,
  npy: arrays,
  npz: arrays,
  safetensors: arrays,
  webdataset: webDataset,
  'tar-folder': tarFolders,
}

export async function pythonReader(input: ReaderInput): Promise<PythonReader> {
  const { source, description, fields } = input
  const table = tableLayoutOf(description)
  const names = fields.map(({ name }) => name)
  if (table) {
    checkForPyarrow(description, names, input.onWarning)
    return { open: tableOpener(table, source.format, names) }
  }
  const write = WRITERS[source.format]
  if (!write) throw unsupported(`the dataset format "${source.format}"`, 'Save the data in another format')
  return write(input)
}
