import path from 'node:path'
import type { DatasetConfig } from '../dataset/options.js'
import { listFiles } from '../storage/listing/list.js'
import { joinLocation } from '../storage/location.js'
import type { SplitListing, StatedPart } from './format.js'
import { appendTo, inSplitOrder } from './splits.js'

/** Lists what `dataset.files` names, and nothing else of the folder. */
export async function listStated(
  root: string,
  files: NonNullable<DatasetConfig['files']>,
  onFiles: (count: number) => void,
): Promise<SplitListing> {
  const listing: SplitListing = { root, origin: 'pattern', keys: [], folders: [], flawed: new Map(), warnings: [] }
  const stated = new Map<string, StatedPart[]>()
  for (const [split, entries] of inSplitOrder(Object.entries(files))) {
    for (const entry of [entries].flat()) {
      const own = await listFiles(joinLocation(root, entry), onFiles)
      const folder = path.relative(root, own.root).replaceAll(path.sep, '/')
      const fromRoot = (key: string): string => (folder ? `${folder}/${key}` : key)
      const keys = own.keys.map(fromRoot)
      appendTo(stated, split, { folder, keys })
      listing.keys = listing.keys.concat(keys)
      listing.folders = listing.folders.concat(own.folders.map(fromRoot))
      for (const [key, flaw] of own.flawed) listing.flawed.set(fromRoot(key), flaw)
      listing.warnings.push(...own.warnings)
    }
  }
  return { ...listing, stated }
}
