import path from 'node:path'
import { Encoded, type RawValue } from '../../dataset/sample.js'
import { BatchscopeError } from '../../errors/errors.js'
import type { Media } from '../fields.js'
import { joinLocation } from '../../storage/location.js'
import { checkMounted, findFile, readWholeFile } from '../../storage/storage.js'
import type { Extent } from '../../dataset/remote.js'
import { quoteValue } from './cast.js'

type Folders = [table: string, root: string]

function placeOf(folder: string, name: string): string {
  return path.isAbsolute(name) ? name : joinLocation(folder, name)
}

async function readBeside(media: Media, location: string, folders: Folders): Promise<Encoded> {
  if (/^[a-z][\w+.-]+:\/\//i.test(location)) {
    throw new BatchscopeError(
      'FORMAT_UNSUPPORTED',
      `${location} is an address, and only the files beside a table are read`,
    )
  }
  for (const name of [location, location.replaceAll('\\', '/')]) {
    for (const folder of folders) {
      const file = await findFile(placeOf(folder, name))
      if (file) return new Encoded(media, await readWholeFile(file.path, folders[1]))
    }
  }
  checkMounted(placeOf(folders[0], location), folders[1])
  throw new BatchscopeError('PATH_NOT_FOUND', `the ${media} file ${location} is not in ${folders[0]}`)
}

/** Where the file that a cell names may be. */
export function mediaExtents(name: string, folders: Folders): Extent[] {
  return [...new Set(folders)].map((folder) => ({ path: placeOf(folder, name) }))
}

/** A cell holds a file's bytes, its path from one of `folders`, or Hugging Face's `{ bytes, path }`. */
export function mediaCell(media: Media, value: RawValue, folders: Folders): Encoded | null | Promise<Encoded> {
  const parts = Object(value) as { bytes?: RawValue; path?: RawValue }
  const content = 'bytes' in parts || 'path' in parts ? (parts.bytes ?? parts.path ?? null) : value
  if (content === null) return null
  if (content instanceof Uint8Array) return new Encoded(media, content)
  if (typeof content === 'string') return readBeside(media, content, folders)
  throw new BatchscopeError('DTYPE_MISMATCH', `${quoteValue(content)} is neither the bytes nor the path of a file`)
}
