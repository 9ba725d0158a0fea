import type { Command } from 'commander'
import type { Config } from '../config/schema.js'
import { DEFAULT_DECODE } from '../dataset/default-decode.js'
import type { DatasetDescription } from '../dataset/description.js'
import type { DecodeConfig } from '../dataset/options.js'
import type { Field } from '../dataset/sample.js'
import { BatchscopeError } from '../errors/errors.js'
import { suggest } from '../errors/wording.js'
import type { Source } from '../formats/source.js'
import { codeOf } from '../hosted/reference.js'
import type { WorkOptions } from '../runtime/task.js'
import { CONSENT_FLAG, PYTHON_FLAG, requireConsent, type CodeFlags } from './named-code.js'
import { warn } from './output.js'

export interface PathFlags extends CodeFlags {
  split?: string
  format?: string
}

export interface OpenedPath {
  /** Absent where the path named a dataset. */
  config?: Config
  source: Source
  split: string
  description: DatasetDescription
  /** Those that the config loads, or that are loaded unasked. */
  fields: Field[]
}

/** Adds a command that looks at a PATH, with the flags that `openPath` reads. */
export function pathCommand(program: Command, name: string, splitHelp: string): Command {
  return program
    .command(name)
    .argument('<path>', 'a file, folder, URL, quoted glob or brace pattern, a loader.json, or FILE.py:NAME')
    .option('--split <name>', splitHelp)
    .option('--format <name>', 'the format, where the path holds more than one kind of data')
    .option(...PYTHON_FLAG)
    .option(...CONSENT_FLAG)
}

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
  const format = flags.format ?? dataset.format
  if (config && (format === 'module' || codeOf({ ...dataset, format })?.name)) await requireConsent(dataset.path, flags)
  const source = await openSource({ ...dataset, format }, { ...work, glance: true, code: { python: flags.python } })
  if (config) (await import('../config/split-settings.js')).checkOverrides(config, source)
  const { split, description } = selectSplit(source, flags.split ?? dataset.split)
  const fields =
    dataset.fields?.map((name) => fieldNamed(name, description)) ??
    description.fields.filter(({ onRequest }) => !onRequest)
  return { config, source, split, description, fields }
}

export async function decodeOf({ config, source, split }: OpenedPath): Promise<DecodeConfig> {
  if (!config) return DEFAULT_DECODE
  return (await import('../config/split-settings.js')).settingsFor(config, split, source).decode
}

/** The keys that the config's excluded samples have now. */
export async function excludedKeys({ config, source }: OpenedPath, work: WorkOptions): Promise<Set<string>> {
  if (!config) return new Set()
  const { followExclusions } = await import('../sampling/exclusions.js')
  const { keys, warnings } = await followExclusions(config.dataset, source, work)
  warn(warnings)
  return new Set(keys)
}
