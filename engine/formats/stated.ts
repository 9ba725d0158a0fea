import path from 'node:path'
import type { DatasetConfig } from '../dataset/options.js'
import { BatchscopeError } from '../errors/errors.js'
import { listOf } from '../errors/wording.js'
import type { Listing } from '../storage/listing/list.js'
import { joinLocation } from '../storage/location.js'
import { findFile } from '../storage/storage.js'
import { formatClaiming } from './claims.js'
import { mediaOf } from './fields.js'
import type { Format, SplitListing, StatedPart } from './format.js'
import { appendTo, inSplitOrder, keysOf } from './splits.js'

const METADATA_NAMES = ['metadata.csv', 'metadata.jsonl', 'metadata.parquet']

function invalid(message: string): BatchscopeError {
  return new BatchscopeError('CONFIG_INVALID', message, { path: 'dataset.files' })
}

/** Whether an entry that starts with `!` takes a key out again. */
async function removerOf(entries: string[]): Promise<(key: string) => boolean> {
  const patterns = entries.filter((entry) => entry.startsWith('!')).map((entry) => path.posix.normalize(entry.slice(1)))
  if (patterns.length === 0) return () => false
  const { compileGlob, expandBraces } = await import('../storage/listing/patterns.js')
  const globs = patterns.flatMap(expandBraces).map((pattern) => compileGlob(pattern.replace(/\/$/, '')))
  return (key) => patterns.includes(key) || globs.some(({ matches }) => matches(key))
}

/** Lists what `dataset.files` names, and nothing else of the folder. */
export async function listStated(
  root: string,
  files: NonNullable<DatasetConfig['files']>,
  list: (location: string) => Promise<Listing>,
): Promise<SplitListing> {
  const listing: SplitListing = { root, origin: 'pattern', keys: [], folders: [], flawed: new Map(), warnings: [] }
  const stated = new Map<string, StatedPart[]>()
  for (const [split, given] of inSplitOrder(Object.entries(files))) {
    const entries = [given].flat()
    const isRemoved = await removerOf(entries)
    stated.set(split, [])
    for (const entry of entries.filter((each) => !each.startsWith('!'))) {
      const own = await list(
        path.isAbsolute(entry) ? path.resolve(entry) : joinLocation(root, entry).replace(/(?<=.)[/\\]$/, ''),
      )
      const folder = path.relative(root, own.root).replaceAll(path.sep, '/')
      const fromRoot = (keys: string[]): string[] =>
        (folder ? keys.map((key) => `${folder}/${key}`) : keys).filter((key) => !isRemoved(key))
      const keys = fromRoot(own.keys)
      appendTo(stated, split, { folder, keys, origin: own.origin })
      listing.keys = listing.keys.concat(keys)
      listing.folders = listing.folders.concat(fromRoot(own.folders))
      for (const [key, flaw] of own.flawed) for (const kept of fromRoot([key])) listing.flawed.set(kept, flaw)
      listing.warnings.push(...own.warnings)
    }
  }
  return { ...listing, keys: [...new Set(listing.keys)], stated }
}

async function metadataAbove(root: string, folder: string): Promise<StatedPart | undefined> {
  for (const name of METADATA_NAMES) {
    const key = path.posix.join(folder, name)
    if (await findFile(joinLocation(root, key))) return { folder, keys: [key], origin: 'file' }
  }
  return folder === '' || folder.startsWith('..') ? undefined : metadataAbove(root, folder.replace(/\/?[^/]*$/, ''))
}

/** A split of only images or clips takes the metadata that lies beside or above them. */
export async function withMetadataAbove(listing: SplitListing): Promise<SplitListing> {
  const stated = new Map(listing.stated)
  const added = new Set<string>()
  for (const [split, parts] of stated) {
    const keys = keysOf(parts)
    if (!keys.some(mediaOf) || keys.some((key) => !mediaOf(key) && formatClaiming(key))) continue
    for (const { folder } of parts) {
      const part = await metadataAbove(listing.root, folder)
      if (!part) continue
      stated.set(split, [...stated.get(split)!, part])
      added.add(part.keys[0])
    }
  }
  return added.size === 0 ? listing : { ...listing, stated, keys: [...new Set([...listing.keys, ...added])] }
}

/** Each split must have data, a file that is named must be read, and a pattern must not reach into another split. */
export function checkStated({ root, stated }: SplitListing, format: Format, keys: string[], byConfig: boolean): void {
  if (!stated) return
  const claimed = new Set(keys)
  const owners = new Map<string, { split: string; named: boolean }>()
  const source = byConfig ? '"dataset.files"' : `The manifest of ${root}`
  for (const [split, parts] of stated) {
    const unread = parts.filter((part) => !part.keys.some((key) => claimed.has(key)))
    if (unread.length === parts.length || (!format.oneSampleEach && unread.some(({ origin }) => origin === 'file'))) {
      const names = listOf(unread.flatMap((part) => part.keys).slice(0, 3)) || 'nothing'
      throw invalid(
        `${source} gives split "${split}" ${names}, which cannot be read as ${format.name} like the rest.\n` +
          'Name files of one format in "dataset.files", or set "dataset.format".',
      )
    }
    for (const { keys: own, origin } of byConfig && stated.size > 1 ? parts : []) {
      const owner = { split, named: origin === 'file' }
      for (const key of own.filter((each) => claimed.has(each))) {
        const other = owners.get(key)
        if (other && other.split !== split && !(other.named && owner.named)) {
          throw invalid(
            `"dataset.files" puts ${key} in both "${other.split}" and "${split}".\n` +
              `Narrow the folder or pattern, or take files out of it with an entry such as ${JSON.stringify(`!${key}`)}.`,
          )
        }
        owners.set(key, owner)
      }
    }
  }
}
