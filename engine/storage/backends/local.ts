import { fstatSync, lstatSync, readdirSync, readSync, realpathSync, statSync, type Dirent, type Stats } from 'node:fs'
import path from 'node:path'
import { bytesForFile, type Backend, type Entry, type Range, type Read, type Stat } from './backend.js'
import { closeKept, withDescriptor } from './descriptors.js'
import type { Listed } from './kept-listing.js'
import { checkMounted, leadsToLostFolder, unlessMissing } from './mounts.js'

/** One read call takes less than 2 GiB. */
const MAX_READ_BYTES = 2 ** 30
/** Several thousand names. */
const LARGE_FOLDER_BYTES = 2 ** 18

function kindOf(found: Dirent | Stats): Entry['kind'] {
  return found.isFile() ? 'file' : found.isDirectory() ? 'folder' : 'other'
}

function statAt(location: string): Stat {
  const stats = statSync(location)
  const { size, mtimeMs, ctimeMs, ino } = stats
  const kind = kindOf(stats)
  if (kind === 'file') return { kind, size, modified: mtimeMs, revision: `${ctimeMs}:${ino}` }
  return kind === 'folder' ? { kind, real: realpathSync.native(location) } : { kind }
}

function followLink(folder: string, name: string): Entry {
  const location = path.join(folder, name)
  try {
    const stat = statAt(location)
    return { name, kind: stat.kind, target: stat.kind === 'folder' ? stat.real : undefined }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'ELOOP') return { name, kind: 'other', flaw: 'looping' }
    if (code !== 'ENOENT' && code !== 'ENOTDIR') throw error
    return { name, kind: 'other', flaw: leadsToLostFolder(location) ? 'lost' : 'dangling' }
  }
}

/** Node spells bytes that are not UTF-8 as U+FFFD, and that spelling names no file, or another one. */
function isMisnamed(folder: string, name: string, entries: Dirent[]): boolean {
  if (!name.includes('\ufffd')) return false
  const exists = lstatSync(path.join(folder, name), { throwIfNoEntry: false })
  return !exists || entries.filter((entry) => entry.name === name).length > 1
}

function readFolder(folder: string): Listed {
  const found = readdirSync(folder, { withFileTypes: true })
  const entries = found.map((entry): Entry => {
    const { name } = entry
    if (isMisnamed(folder, name, found)) return { name, kind: kindOf(entry), flaw: 'misnamed' }
    return entry.isSymbolicLink() ? followLink(folder, name) : { name, kind: kindOf(entry) }
  })
  return { entries, hasLinks: found.some((entry) => entry.isSymbolicLink()) }
}

async function listAt(folder: string): Promise<Entry[] | undefined> {
  const list = (): Listed | undefined => unlessMissing(folder, () => readFolder(folder))
  const stats = unlessMissing(folder, () => statSync(folder))
  if (!stats?.isDirectory() || stats.size < LARGE_FOLDER_BYTES) return list()?.entries
  return (await import('./kept-listing.js')).keptListing(folder, stats, list)
}

function fill(descriptor: number, offset: number, into: Uint8Array): Uint8Array {
  for (let done = 0; done < into.length;) {
    const count = readSync(descriptor, into, done, Math.min(MAX_READ_BYTES, into.length - done), offset + done)
    if (count === 0) return into.subarray(0, done)
    done += count
  }
  return into
}

function readAt(location: string, range?: Range): Read {
  return withDescriptor(location, range?.revision, (descriptor) => {
    // A range is read first, so that a write at any moment before is noticed.
    const part = range && fill(descriptor, range.offset, range.into)
    const { size, mtimeMs } = fstatSync(descriptor)
    return { size, modified: mtimeMs, bytes: part ?? fill(descriptor, 0, bytesForFile(location, size)) }
  })
}

/** Disks and mounted shares. Its calls block, since their threads have nothing else to do and libuv's pool is slower. */
export const local: Backend = {
  list: listAt,
  stat: (location) => unlessMissing(location, () => statAt(location)),
  read: (location, range) => unlessMissing(location, () => readAt(location, range)),
  release: closeKept,
  checkMounted,
}
