import { cachedIndex, digestOf } from '../../storage/cache/index-cache.js'
import type { DataFile } from '../../storage/file-ref.js'
import type { IndexContext } from '../format.js'
import { readsAtOnce } from '../../storage/ahead.js'
import { inOrder } from '../../runtime/in-order.js'
import type { Fault } from './faults.js'
import { textOf } from './listing.js'
import { packNotes, type Note, type ObjectTable } from './objects.js'

export interface ReadNotes {
  objects: ObjectTable
  faults: Fault[]
}

const FILES_AT_ONCE = 32

/** Reads the annotation file of each image that has one. `extra` is kept in the cache with the result. */
export async function readNotes<Extra>(
  images: readonly string[],
  notes: ReadonlyMap<string, string>,
  parser: { kind: string; settings?: unknown; parse: (text: string) => Note; extra: () => Extra },
  { root, sidecar, file, report }: IndexContext,
): Promise<ReadNotes & { extra: Extra }> {
  const keys = images.flatMap((image) => notes.get(image) ?? [])
  for (let at = 0; at < keys.length; at += FILES_AT_ONCE)
    await Promise.all(keys.slice(at, at + FILES_AT_ONCE).map(sidecar))
  const files: DataFile[] = keys.map(file)
  const options = [parser.settings ?? null, digestOf(images), digestOf(keys)]
  return cachedIndex({ kind: parser.kind, files, options }, async () => {
    const read: Note[] = []
    const faults: Fault[] = []
    const load = async (image: string): Promise<[string, string?, string?]> => {
      const key = notes.get(image)
      return [image, key, key && (await textOf(file(key)))]
    }
    for await (const [image, key, text] of inOrder(images, readsAtOnce(root, 64), load)) {
      const note = text === undefined ? { objects: [] } : parser.parse(text)
      if (note.fault !== undefined) faults.push({ file: key!, image, cause: note.fault })
      report({ label: 'Reading annotations', done: read.push(note), total: images.length })
    }
    return { objects: packNotes(read), faults, extra: parser.extra() }
  })
}
