import { unsupported } from '../../codegen/python-code.js'
import type { DatasetDescription } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import type { PythonForm, PythonReader } from '../../formats/python-form.js'
import { FORMATS } from '../../formats/registry.js'
import { viewIn } from '../../formats/views/view.js'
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

/** Asks the dataset's format how Python opens one split. */
export async function pythonReader(input: ReaderInput): Promise<PythonReader> {
  const { withinRoot, onWarning } = input
  // The script opens the whole of a split that this one is part of, and contents.json says which samples to take.
  const view = viewIn(input.description)
  const [split, description] = view ? [view.split, view.whole] : [input.split, input.description]
  const source = { ...input.source, splits: { ...input.source.splits, [split]: description } }
  const form = await formOf(source.format)
  const fields = input.fields.map(({ name }) => name)
  const warn = (message: string): void => onWarning?.(message)
  return form({ source, split, description, fields, wholeFolder: withinRoot === '', warn, formOf })
}
