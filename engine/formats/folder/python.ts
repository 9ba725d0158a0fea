import { dictionary } from '../../codegen/literals.js'
import { bound, CLASSES, pythonPath, unsupported } from '../../codegen/python-code.js'
import { openReader } from '../../dataset/description.js'
import { MEDIA_FILES } from '../fields.js'
import type { PythonContext, PythonReader } from '../python-form.js'
import { stringAt } from '../string-table.js'
import type { FolderState } from './reader.js'

/** Writes the samples down, where the rules that found them are too long to repeat in Python. */
export async function listSamples(
  { source, split, description }: PythonContext,
  labels?: Int32Array,
): Promise<Required<PythonReader>['listing']> {
  const reader = await openReader(description)
  const keys = Array.from({ length: description.length }, (_, index) => reader.key(index))
  reader.close?.()
  const text = `${JSON.stringify({ version: 1, keys, labels: labels && [...labels] })}\n`
  return { name: `samples-${Object.keys(source.splits).indexOf(split)}.json`, text }
}

async function withMetadata(context: PythonContext, { columns, labels, metadata }: FolderState): Promise<PythonReader> {
  const { table, format, rows, nameColumns, listed } = metadata!
  if (listed)
    throw unsupported(
      'part of a metadata table, as "dataset.splitLists" or "dataset.files" chooses it',
      'Read the table with "dataset.media" and "dataset.splitBy"',
    )
  const media = columns.map(({ field }, at) => [field, nameColumns[at]] as const)
  const fields = [...context.fields, ...media.map(([, column]) => column)]
  const tableForm = await context.formOf(format)
  const topFolder = (index: number): string => stringAt(columns[0].keys, index).split('/')[0]
  const open = bound('folders.MetadataFolder', {
    table: (await tableForm({ ...context, description: table, fields })).open,
    media: dictionary(media),
    // One metadata file may be shared by all splits, each in a folder of its own.
    folder: rows.length < table.length ? `${topFolder(0)}/` : undefined,
    class_depth: labels && Number(rows.every((_, at) => topFolder(at) === topFolder(0))),
    classes: labels && CLASSES,
  })
  return { open }
}

export async function python(context: PythonContext): Promise<PythonReader> {
  const state = context.description.state as FolderState
  const { columns, labels, metadata } = state
  if (metadata) return withMetadata(context, state)
  const folder = context.source.folders?.[context.split]
  if (folder !== undefined && context.wholeFolder) {
    const keywords = { folder, pattern: MEDIA_FILES[columns[0].media].source, classes: labels && CLASSES }
    return { open: bound(labels ? 'folders.class_folders' : 'folders.flat_folder', keywords) }
  }
  const listing = await listSamples(context, labels)
  return { open: bound('folders.listed_files', { listing: pythonPath(listing.name) }), listing }
}
