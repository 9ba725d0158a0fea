import type { DatasetConfig } from '../../dataset/options.js'
import { BatchscopeError, messageOf } from '../../errors/errors.js'
import { formatBytes, listOf, plural, suggest } from '../../errors/wording.js'
import { corruptError } from '../../storage/data-errors.js'
import { limitError, LIMITS } from '../../storage/limits.js'
import { joinLocation } from '../../storage/location.js'
import { findFile, readWholeFile, vanishedError } from '../../storage/storage.js'
import type { StatedPart } from '../format.js'
import { refusePointer } from '../pointers.js'
import { questionError } from '../question.js'

/** What a dataset's own files say of it. With no `splits`, it only says which folder holds the data. */
export interface Manifest {
  /** From the root. */
  folder: string
  /** The one that was chosen, where there are subsets. */
  subset?: string
  splits?: [name: string, parts: StatedPart[]][]
  /** The config's own settings come before these. */
  settings?: Partial<DatasetConfig>
}

/** `parse` may throw any error to say that the file is damaged. */
export async function readManifest<T>(root: string, key: string, parse: (text: string) => T | Promise<T>): Promise<T> {
  const location = joinLocation(root, key)
  const file = await findFile(location)
  if (!file) throw vanishedError(location, root)
  if (file.size > LIMITS.manifestBytes) {
    throw limitError(location, `it is over the limit of ${formatBytes(LIMITS.manifestBytes)}`)
  }
  await refusePointer(file)
  const bytes = await readWholeFile(location, root)
  const { decodeText } = await import('../../storage/text.js')
  try {
    return await parse(await decodeText(bytes))
  } catch (error) {
    const cause = `it may say which files hold the data, but is damaged (${messageOf(error).split(/:?\n/)[0]})`
    throw corruptError(location, cause, 'Mend it, fetch it again, or name the files in "dataset.files".')
  }
}

/** A JSON file's keys, of which none is sure to be there. */
export function readJsonManifest(root: string, key: string): Promise<Partial<Record<string, unknown>>> {
  return readManifest(root, key, (text) => Object(JSON.parse(text)) as Record<string, unknown>)
}

export function lackingError(root: string, manifest: string, lacking: readonly string[]): BatchscopeError {
  const message =
    `Cannot find ${listOf(lacking, 3)}, which ${joinLocation(root, manifest)} names.\n` +
    'Fetch the rest of the dataset, or name the files that you have in "dataset.files".'
  return new BatchscopeError('PATH_NOT_FOUND', message, { path: joinLocation(root, lacking[0]) })
}

export function subsetError(cause: string, fix: string): BatchscopeError {
  return new BatchscopeError('CONFIG_INVALID', `"dataset.subset" ${cause}.\n${fix}`, { path: 'dataset.subset' })
}

/** The subset that the config names, or else the only one or the only default. */
export function chooseSubset(root: string, names: string[], defaults: string[], subset?: string): string {
  if (subset !== undefined) {
    const named = names.find((name) => name.normalize() === subset.normalize())
    if (named !== undefined) return named
    throw subsetError(`cannot be "${subset}"`, suggest(subset, names))
  }
  if (names.length === 1) return names[0]
  if (defaults.length === 1) return defaults[0]
  const offers = names.map((name) => ({ title: `Subset ${name}`, dataset: { subset: name } }))
  const cause = `it has ${plural(names.length, 'subset')} and no one default: ${listOf(names, 100)}`
  throw questionError(root, cause, offers, 'Choose one with "dataset.subset".')
}
