import { closeSync, openSync, utimesSync } from 'node:fs'
import { lstat, readdir, rm } from 'node:fs/promises'
import path from 'node:path'
import { cacheFolder } from '../runtime/locations.js'

const HOUR_MS = 3_600_000
/** Long, because a training job opens its unpacked copies again and again for as long as it runs. */
const KEPT_MS = 30 * 24 * HOUR_MS

/** Touching an unpacked copy would change its stamp, so an empty file beside it records its use. */
const markerOf = (copy: string): string => `${copy}.used`

/** Puts off an entry's expiry. */
export function markUsed(kind: 'index' | 'copy', location: string): void {
  try {
    if (kind === 'copy') closeSync(openSync(markerOf(location), 'a'))
    utimesSync(kind === 'copy' ? markerOf(location) : location, new Date(), new Date())
  } catch {
    // Where the cache is read-only, nothing expires either.
  }
}

async function usedWithin(location: string, ageMs: number): Promise<boolean> {
  const stats = await lstat(location).catch(() => undefined)
  return stats !== undefined && Date.now() - Math.max(stats.atimeMs, stats.ctimeMs) < ageMs
}

/** Only names that match are removed, since the folder may also hold files of the user's. Never rejects. */
async function removeUnused(folder: string, ours: RegExp, ageMs: number): Promise<void> {
  const names = await readdir(folder).catch(() => [])
  const remove = async (location: string): Promise<void> => {
    if ((await usedWithin(location, ageMs)) || (await usedWithin(markerOf(location), ageMs))) return
    await rm(location, { recursive: true, force: true })
  }
  await Promise.allSettled(names.filter((name) => ours.test(name)).map((name) => remove(path.join(folder, name))))
}

/** Removes what a killed or cancelled writer left. A recent draft may be another process's work in progress. */
export function removeAbandoned(folder: string, drafts: RegExp): Promise<void> {
  return removeUnused(folder, drafts, HOUR_MS)
}

let lastExpiry = { folder: '', atMs: 0 }

/** Called before the cache grows, so that opening a dataset that is cached costs nothing more. */
export async function expireCache(): Promise<void> {
  const folder = cacheFolder()
  if (folder === lastExpiry.folder && Date.now() - lastExpiry.atMs < HOUR_MS) return
  lastExpiry = { folder, atMs: Date.now() }
  const [indexes, unpacked] = [path.join(folder, 'indexes'), path.join(folder, 'unpacked')]
  await Promise.all([
    removeUnused(indexes, /-[\da-f]{32}\.index$/, KEPT_MS),
    removeUnused(unpacked, /^[\da-f]{32}(\.used)?$/, KEPT_MS),
    removeAbandoned(indexes, /-[\da-f]{32}\.index\.\w+\.tmp$/),
    removeAbandoned(path.join(unpacked, 'partial'), /^[\da-f-]{36}$/),
  ])
}
