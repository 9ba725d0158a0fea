import { statfsSync, type Stats } from 'node:fs'
import { loadIndex, saveIndex } from '../cache/index-cache.js'
import type { Entry } from './backend.js'
import { unlessMissing } from './mounts.js'

/** ext4, XFS and Btrfs, which move a folder's ctime with every change of its names. Shares and FUSE need not. */
const EXACT_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e]
/** A folder that changed within the coarsest clock's tick can change again and keep its time. */
const SETTLED_MS = 2000

export interface Listed {
  entries: Entry[]
  hasLinks: boolean
}

/** What `list` gives for a large folder, from the cache where that is sure to be the same. `stats` are from before. */
export async function keptListing(
  folder: string,
  stats: Stats,
  list: () => Listed | undefined,
): Promise<Entry[] | undefined> {
  const { size, mtimeMs, ctimeMs, dev, ino } = stats
  const type = process.platform === 'linux' ? unlessMissing(folder, () => statfsSync(folder).type) : undefined
  if (!EXACT_FILE_SYSTEMS.includes(type ?? 0) || Date.now() - ctimeMs < SETTLED_MS) return list()?.entries
  const identity = {
    kind: 'listing-1',
    files: [{ path: folder, size, modified: mtimeMs, revision: `${ctimeMs}:${dev}:${ino}` }],
  }
  const kept = loadIndex<string>(identity)
  if (kept) return kept.split('/').map((name) => ({ name, kind: 'file' }))
  const { entries, hasLinks } = list() ?? {}
  // What a link leads to can change by itself.
  if (!hasLinks && entries?.every(({ kind, flaw }) => kind === 'file' && !flaw))
    await saveIndex(identity, entries.map(({ name }) => name).join('/'))
  return entries
}
