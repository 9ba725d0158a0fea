import path from 'node:path'
import { unsupported } from '../../codegen/python-code.js'
import { settingsFor } from '../../config/split-settings.js'
import { openReader, type DatasetDescription } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import { groupedIn } from '../../formats/annotations/tables/grouped-rows.js'
import { boxTablePython, groupedPython } from '../../formats/annotations/tables/python.js'
import { boxTableIn } from '../../formats/annotations/tables/reader.js'
import { derivedPython } from '../../formats/derived/python.js'
import { derivedIn } from '../../formats/derived/reader.js'
import type { PythonForm, PythonReader } from '../../formats/python-form.js'
import { FORMATS } from '../../formats/registry.js'
import { viewIn } from '../../formats/views/view.js'
import { zipAt } from '../../storage/backends/registry.js'
import { joinLocation } from '../../storage/location.js'
import type { ExportInput } from '../types.js'

export type { PythonReader }

export interface ReaderInput extends ExportInput {
  split: string
  description: DatasetDescription
  /** The fields that are loaded, and any that the sampler reads. */
  fields: Field[]
}

async function formOf(format: string): Promise<PythonForm> {
  const form = (await FORMATS.find(({ name }) => name === format)?.load())?.python
  if (form) return form
  throw unsupported(`the dataset format "${format}"`, 'Save the data in another format')
}

/** The format's form, inside those of the fields that are made from its columns. */
async function formFor(description: DatasetDescription, format: string): Promise<PythonForm> {
  const [boxes, grouped, derived] = [boxTableIn(description), groupedIn(description), derivedIn(description)]
  if (boxes) return async (context) => boxTablePython(context, boxes, await formFor(boxes.base, format))
  if (grouped) return async (context) => groupedPython(context, grouped, await formFor(grouped.base, format))
  return derived ? (context) => derivedPython(context, derived) : formOf(format)
}

async function refuseZips(
  { config, source }: ExportInput,
  split: string,
  description: DatasetDescription,
): Promise<void> {
  const reader = await openReader(description)
  const ends = description.length > 0 ? [0, description.length - 1].map((index) => reader.key(index)) : []
  reader.close?.()
  const media = Object.values(config.dataset.media ?? {}).flatMap((own) =>
    typeof own === 'string' ? own : Object.values(own),
  )
  for (const key of ['', ...ends, ...source.files[split], ...media]) {
    const zip = await zipAt(joinLocation(source.root, key))
    if (zip) throw unsupported(`data inside the zip file ${path.basename(zip)}`, 'Unpack it')
  }
}

/** Asks the dataset's format how Python opens one split. */
export async function pythonReader(input: ReaderInput): Promise<PythonReader> {
  const { withinRoot, onWarning } = input
  // The script opens the whole of a split that this one is part of, and contents.json says which samples to take.
  const view = viewIn(input.description)
  const [split, description] = view ? [view.split, view.whole] : [input.split, input.description]
  const source = { ...input.source, splits: { ...input.source.splits, [split]: description } }
  await refuseZips(input, input.split, input.description)
  const form = await formFor(description, source.format)
  const { exif } = settingsFor(input.config, input.split, input.source).decode
  const fields = input.fields.map(({ name }) => name)
  const warn = (message: string): void => onWarning?.(message)
  return form({ source, split, description, fields, wholeFolder: withinRoot === '', exif, warn, formOf })
}
