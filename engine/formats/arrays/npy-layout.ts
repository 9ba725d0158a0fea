import path from 'node:path'
import { listOf } from '../../errors/wording.js'
import type { IndexContext } from '../format.js'
import { questionError } from '../question.js'
import { appendTo, splitNamed, splitsOfKeys } from '../splits.js'
import { UNNAMED_FIELD } from './named-array.js'
import { baseOf, stemOf } from './npy-files.js'

/** By custom, X and y have a row for each sample. */
const CALLED_A_SHARD = /-of-\d+$|(^[xy]|part|shard|chunk|batch)[-_.]?\d+$/i
const MOST_LIKELY_FIELDS = 12
const MOST_LIKELY_SHARDS = 3

/** Each split's files, or each part's where the config or a manifest states them. */
function partsOf({ keys, stated }: IndexContext): (readonly string[])[] {
  if (stated) return [...stated.values()].flat().map((part) => part.keys.filter((key) => /\.npy$/i.test(key)))
  const parts = new Map<string | undefined, string[]>()
  const splits = splitsOfKeys(keys)
  keys.forEach((key, at) => appendTo(parts, splits[at], key))
  return [...parts.values()]
}

function folderCount(keys: readonly string[]): number {
  const folders = keys.map((key) => path.posix.dirname(key).split('/'))
  return new Set(folders.map((names) => names.filter((name) => name !== '.' && !splitNamed(name)).join('/'))).size
}

/** `0/x.npy`, `0/y.npy`, `1/x.npy` and so on are fields of something, and no class's samples. */
function repeatsFieldNames(keys: readonly string[]): boolean {
  const stems = new Set(keys.map(stemOf))
  return (
    stems.size > 1 && stems.size * folderCount(keys) === keys.length && [...stems].every((stem) => !/\d/.test(stem))
  )
}

/** Why the files of one folder could be samples, where nothing in the config says that they are fields or shards. */
function doubtAbout(keys: readonly string[], { origin, options }: IndexContext): string | undefined {
  const stems = keys.map(stemOf)
  const bases = new Set(stems.map(baseOf))
  if (origin !== 'folder' || keys.length < 2 || options.fields?.includes('label')) return undefined
  if (options.fields?.some((field) => bases.has(field === UNNAMED_FIELD ? '' : field) || stems.includes(field)))
    return undefined
  if (bases.size > MOST_LIKELY_FIELDS) return 'a field'
  const numbered = bases.size === 1 && (keys.length > MOST_LIKELY_SHARDS || bases.has(''))
  return numbered && !stems.some((stem) => CALLED_A_SHARD.test(stem)) ? 'a shard of many rows' : undefined
}

/** Whether each npy file is one sample, as in class folders, and not a field or a shard of one. Asks when in doubt. */
export function holdsOneSampleEach(context: IndexContext): boolean {
  if (context.options.format === 'npy' || context.keys.some((key) => !/\.npy$/i.test(key))) return false
  const parts = partsOf(context)
  const nested = parts.filter((keys) => folderCount(keys) > 1)
  if (nested.length > 0 && !nested.some(repeatsFieldNames)) return true
  for (const keys of parts) {
    const other = nested.includes(keys) ? 'a field' : doubtAbout(keys, context)
    if (!other) continue
    throw questionError(
      context.root,
      `each of ${listOf(keys, 3)} may be one sample, or ${other}`,
      [
        { title: 'Each file is one sample', dataset: { format: 'npy-folder' } },
        { title: `Each file is ${other}`, dataset: { format: 'npy' } },
      ],
      'Set "dataset.format" to "npy-folder" for samples, or to "npy" for fields and shards.',
    )
  }
  return false
}
