import { lstat, readdir, rm } from 'node:fs/promises'
import path from 'node:path'
import { cacheFolder } from '../../runtime/locations.js'
import { ownerRuns } from './owner.js'

const HOUR_MS = 3_600_000
/** Longer than a training job runs, since nothing else tells whether another machine's is over. */
export const KEPT_MS = 30 * 24 * HOUR_MS

async function usedWithin(location: string, ageMs: number): Promise<boolean> {
  const { mtimeMs, ctimeMs } = await lstat(location)
  return Date.now() - Math.max(mtimeMs, ctimeMs) < ageMs
}

/** Only names that match are removed, since the folder may also hold files of the user's. Never rejects. */
export async function removeUnused(folder: string, ours: RegExp, ageMs: number): Promise<void> {
  const names = await readdir(folder).catch(() => [])
  const remove = async (name: string): Promise<void> => {
    const location = path.join(folder, name)
    if (!(ownerRuns(name) ?? (await usedWithin(location, ageMs)))) await rm(location, { recursive: true, force: true })
  }
  await Promise.allSettled(names.filter((name) => ours.test(name)).map(remove))
}

/** Removes what a killed or cancelled writer left. A recent draft may be another process's work in progress. */
export function removeAbandoned(folder: string, drafts: RegExp): Promise<void> {
  return removeUnused(folder, drafts, HOUR_MS)
}

let lastExpiry = { folder: '', atMs: 0 }

/** Called before an index is added, so that opening a dataset that is cached costs nothing more. */
export async function expireIndexes(): Promise<void> {
  const folder = path.join(cacheFolder(), 'indexes')
  if (folder === lastExpiry.folder && Date.now() - lastExpiry.atMs < HOUR_MS) return
  lastExpiry = { folder, atMs: Date.now() }
  await removeUnused(folder, /-[\da-f]{32}\.index(\.\w+\.tmp)?$/, KEPT_MS)
}
