import type { SampleReader } from '../dataset/description.js'
import { catalogs, type Extent } from '../dataset/remote.js'
import { toBatchscopeError } from '../errors/errors.js'
import type { FileRef } from './file-ref.js'
import { isUrl } from './location.js'

/* Says what will soon be read, so that a server is asked for many things at once. Local files need none of it. */

const SCAN_AHEAD = 64

/** How many files or ranges are worth reading side by side. */
export function readsAtOnce(location: string, remote = 16): number {
  return isUrl(location) ? remote : 1
}

/** None for a file whose bytes are in a local copy. */
export function extentOf({ path, content }: FileRef, offset: number, length: number): Extent[] {
  return content ? [] : [{ path, range: [offset, length] }]
}

/** A sample that cannot be read needs nothing, and fails when it is loaded. */
export async function extentsOf(
  reader: SampleReader,
  indices: Iterable<number>,
  fields: readonly string[],
): Promise<Extent[]> {
  const extents = new Set<Extent>()
  for (const index of reader.extents ? indices : []) {
    try {
      const own = reader.extents!(index, fields)
      for (const extent of own instanceof Promise ? await own : own) extents.add(extent)
    } catch (error) {
      if (toBatchscopeError(error).code === 'MACHINE_FAULT') throw error
    }
  }
  return [...extents]
}

/** Resolves once the requests are on their way. The reads themselves will meet any failure. */
async function startFetching(extents: Extent[]): Promise<void> {
  const { fetchExtents } = await import('./remote/fetch-extents.js')
  const { done } = await fetchExtents(extents)
  done.catch(() => undefined)
}

/** For a few samples. It leaves out ranges, which may be whole row groups. */
export async function fetchFilesOf(reader: SampleReader, indices: number[], fields: readonly string[]): Promise<void> {
  if (catalogs.length > 0) await startFetching((await extentsOf(reader, indices, fields)).filter(({ range }) => !range))
}

/** For a loop that reads samples one by one. Await what it gives, if anything, before each read. */
export function keepingAhead(
  reader: SampleReader,
  { length, at }: { length: number; at: (position: number) => number },
  fields: readonly string[],
): (position: number) => Promise<void> | undefined {
  let fetched = catalogs.length === 0 ? length : 0
  return (position) => {
    if (fetched >= length || fetched - position > SCAN_AHEAD) return undefined
    const from = fetched
    fetched = Math.min(length, from + SCAN_AHEAD)
    const indices = Array.from({ length: fetched - from }, (_, next) => at(from + next))
    return extentsOf(reader, indices, fields).then(startFetching)
  }
}
