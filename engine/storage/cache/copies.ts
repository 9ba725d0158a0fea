import { fsyncSync, futimesSync, readFileSync, utimesSync, writeFileSync } from 'node:fs'
import { readdir, rename, rm, stat } from 'node:fs/promises'
import path from 'node:path'
import { cacheFolder } from '../../runtime/locations.js'
import { isUnsettled, type FileRef, type FileStamp } from '../file-ref.js'
import { cacheLimit } from '../limits.js'
import { isUrl } from '../location.js'
import { findFile } from '../storage.js'
import { newDraft, writeThroughDraft } from './drafts.js'
import { lease, leasedNames } from './leases.js'

/** Lies beside each copy. Touching a copy would change its stamp, so the record's time shows its last use. */
interface CopyRecord {
  /** The user's file. */
  source: { path: string; revision?: string }
  /** What the copy was made from, which may be another copy. */
  from: string
  copy: string
}

const COPY_NAME = /^[\da-f]{32}$/

const copiesFolder = (): string => path.join(cacheFolder(), 'unpacked')
const recordOf = (location: string): string => `${location}.used`
const versionOf = ({ size, modified, revision }: FileStamp): string => `${size} ${modified} ${revision}`

function readRecord(location: string): CopyRecord | undefined {
  try {
    return JSON.parse(readFileSync(recordOf(location), 'utf8')) as CopyRecord
  } catch {
    return undefined
  }
}

/** The copy of this name, if it was made from this version of `file`. From now on it is this process's to read. */
export async function claimCopy(name: string, file: FileRef): Promise<FileRef | undefined> {
  const location = path.join(copiesFolder(), name)
  lease(location)
  const record = readRecord(location)
  const copy = record?.from === versionOf(file) ? await findFile(location) : undefined
  if (!copy || versionOf(copy) !== record?.copy) return undefined
  try {
    utimesSync(recordOf(location), new Date(), new Date())
  } catch {
    // A read-only cache still serves.
  }
  return copy
}

/** Writes a copy that `claimCopy` did not find. */
export async function writeCopy(name: string, file: FileRef, chunks: AsyncIterable<Uint8Array>): Promise<FileRef> {
  const location = path.join(copiesFolder(), name)
  const source = { path: file.path, revision: (await findFile(file.path))?.revision }
  await writeThroughDraft(location, async (descriptor) => {
    for await (const chunk of chunks) writeFileSync(descriptor, chunk)
    // A copy has no checksum, so a power cut must not leave one of the right size with its bytes unwritten.
    fsyncSync(descriptor)
    // Several ranks may unpack one file at once. With the source's time, each accepts the copy that replaces its own.
    futimesSync(descriptor, new Date(), new Date(file.modified))
  })
  const copy = (await findFile(location))!
  const record: CopyRecord = { source, from: isUnsettled(file) ? '' : versionOf(file), copy: versionOf(copy) }
  await writeThroughDraft(recordOf(location), (descriptor) => writeFileSync(descriptor, JSON.stringify(record)))
  return copy
}

async function hasOutlivedSource(location: string): Promise<boolean> {
  const source = readRecord(location)?.source
  // Tidying up is no reason to call a server.
  if (!source || isUrl(source.path)) return false
  return findFile(source.path).then(
    (file) => !file || file.revision !== source.revision,
    () => false,
  )
}

async function removeCopy(location: string): Promise<void> {
  // Another process leases a copy before it looks for it. So once the copy is out of sight, the leases are final.
  const aside = newDraft()
  await rename(location, aside)
  let isFree = false
  try {
    isFree = !leasedNames().has(path.basename(location))
  } finally {
    if (isFree) await Promise.all([rm(aside), rm(recordOf(location), { force: true })])
    else await rename(aside, location)
  }
}

/** Of the copies that no running process has opened, removes the stale, and the least lately used of those over the cap. */
export async function trimCopies(unusedSinceMs: number): Promise<void> {
  const names = (await readdir(copiesFolder())).filter((name) => COPY_NAME.test(name))
  const copies = await Promise.all(
    names.map(async (name) => {
      const location = path.join(copiesFolder(), name)
      const { size, ctimeMs } = await stat(location)
      const record = await stat(recordOf(location)).catch(() => undefined)
      return { name, location, size, usedMs: record?.mtimeMs ?? ctimeMs }
    }),
  )
  const leased = leasedNames()
  let total = copies.reduce((sum, { name, size }) => sum + (leased.has(name) ? size : 0), 0)
  for (const { name, location, size, usedMs } of copies.sort((a, b) => b.usedMs - a.usedMs)) {
    if (leased.has(name)) continue
    const isStale = usedMs < unusedSinceMs || (await hasOutlivedSource(location))
    if (isStale || (total += size) > cacheLimit()) await removeCopy(location)
  }
}
