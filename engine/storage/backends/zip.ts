import path from 'node:path'
import type { FileStamp } from '../file-ref.js'
import { parentOf } from '../location.js'
import type { Archive } from '../zip/archive.js'
import type { Awaitable, Backend } from './backend.js'

/* A zip file is a folder in the location of anything that it holds: `data.zip/train/1.jpg`. */

export const THROUGH_ZIP = /\.zip(?=$|[/\\])/i
const ARCHIVES_KEPT = 256

/** This thread's directories, oldest first. */
const opened = new Map<string, { version: string; archive: Promise<Archive> }>()

function archivesIn(location: string): string[] {
  return [...location.matchAll(new RegExp(THROUGH_ZIP, 'gi'))].map(({ index }) => location.slice(0, index + 4))
}

function archiveAt(outer: Backend, location: string, stamp: FileStamp): Promise<Archive> {
  const version = `${stamp.size} ${stamp.modified} ${stamp.revision}`
  if (opened.get(location)?.version !== version) {
    const archive = import('../zip/archive.js').then(({ Archive }) => Archive.open(outer, location, stamp))
    // A failure may be the machine's, and pass.
    archive.catch(() => opened.delete(location))
    if (opened.size >= ARCHIVES_KEPT) opened.delete(opened.keys().next().value!)
    opened.set(location, { version, archive })
  }
  return opened.get(location)!.archive
}

/** The zip file that is or holds a location. A folder may have such a name too. */
export async function zipHolding(outer: Backend, location: string): Promise<[string, FileStamp] | undefined> {
  for (const file of archivesIn(location)) {
    const stat = await outer.stat(file)
    if (stat?.kind === 'file') return [file, stat]
  }
  return undefined
}

/** The same storage, with its zip files as folders. */
export function throughZips(outer: Backend): Backend {
  async function either<T>(
    location: string,
    inside: (archive: Archive, key: string) => Awaitable<T>,
    outside: () => Awaitable<T>,
  ): Promise<T> {
    const zip = await zipHolding(outer, location)
    if (!zip) return outside()
    return inside(await archiveAt(outer, ...zip), location.slice(zip[0].length + 1).replaceAll(path.sep, '/'))
  }
  return {
    list: (folder) =>
      either(
        folder,
        (archive, key) => archive.list(key),
        () => outer.list(folder),
      ),
    stat: (location) =>
      either(
        location,
        (archive, key) => archive.stat(key),
        () => outer.stat(location),
      ),
    read: (location, range) =>
      either(
        location,
        (archive, key) => archive.read(key, range),
        () => outer.read(location, range),
      ),
    foresee: (call, locations) =>
      outer.foresee?.(
        call,
        locations.filter((each) => !THROUGH_ZIP.test(each)),
      ),
    place: (extent) =>
      either(
        extent.path,
        (archive, key) => archive.place(key, extent.range),
        () => extent,
      ),
    release: (location) => [location, ...archivesIn(location)].forEach((file) => outer.release?.(file)),
    checkMounted(location, root) {
      const zip = archivesIn(location).find((file) => opened.has(file))
      if (zip) outer.checkMounted?.(zip, zip.length > root.length ? root : parentOf(zip))
      else outer.checkMounted?.(location, root)
    },
  }
}
