import type { Config } from '../config/schema.js'
import type { DatasetDescription } from '../dataset/description.js'
import type { Field } from '../dataset/sample.js'
import { BatchscopeError } from '../errors/errors.js'
import { suggest } from '../errors/wording.js'
import type { Source } from '../formats/source.js'
import type { WorkOptions } from '../runtime/task.js'

export interface PathFlags {
  split?: string
  format?: string
}

export interface OpenedPath {
  /** Absent where the path named a dataset. */
  config?: Config
  source: Source
  split: string
  description: DatasetDescription
  /** Those that the config loads, or all. */
  fields: Field[]
}

export const PATH_HELP = 'a file, folder, quoted glob or brace pattern, or a loader.json'
export const FORMAT_HELP = 'the format, where the path holds more than one kind of data'

function fieldNamed(name: string, { fields }: DatasetDescription): Field {
  const field = fields.find((candidate) => candidate.name === name)
  if (field) return field
  const fix = suggest(
    name,
    fields.map((candidate) => candidate.name),
  )
  throw new BatchscopeError('CONFIG_INVALID', `"dataset.fields" names "${name}", and there is no such field.\n${fix}`, {
    path: 'dataset.fields',
  })
}

/** Opens a command's PATH, which is a dataset or a config file. */
export async function openPath(location: string, flags: PathFlags, work: WorkOptions): Promise<OpenedPath> {
  if (location === '') throw new BatchscopeError('USAGE', 'The path is empty.\nGive a file, a folder or a glob.')
  const { openSource, selectSplit } = await import('../formats/open.js')
  // Validating a config takes zod, which is slow to load.
  const config = /\.json$/i.test(location)
    ? await (await import('../config/probe.js')).configFileAt(location)
    : undefined
  const dataset = config?.dataset ?? { path: location, exclude: [] }
  const source = await openSource({ ...dataset, format: flags.format ?? dataset.format }, work)
  const { split, description } = selectSplit(source, flags.split ?? dataset.split)
  const fields = dataset.fields?.map((name) => fieldNamed(name, description)) ?? description.fields
  return { config, source, split, description, fields }
}
