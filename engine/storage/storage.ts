import { BatchscopeError } from '../errors/errors.js'
import { formatCount } from '../errors/wording.js'
import { uninitialisedBytes } from '../runtime/memory.js'
import type { Awaitable, Read } from './backends/backend.js'
import { backendOf } from './backends/registry.js'
import type { ByteSource } from './byte-source.js'
import { changedError, truncatedError } from './data-errors.js'
import type { FileRef } from './file-ref.js'
import { parentOf } from './location.js'

/* With `listFiles`, the only ways from a location to bytes. */

export { readChunks } from './byte-source.js'

interface Content {
  fill(offset: number, into: Uint8Array): Awaitable<Uint8Array>
  close?(): void
}

function contentInMemory(segments: Uint8Array[]): Content {
  return {
    fill(offset, into) {
      for (let done = 0; done < into.length;) {
        const start = (offset + done) % segments[0].length
        const segment = segments[Math.floor((offset + done) / segments[0].length)]
        const part = segment.subarray(start, start + into.length - done)
        into.set(part, done)
        done += part.length
      }
      return into
    },
  }
}

function contentAt(location: string, { size, modified, revision, sparse }: FileRef): Content {
  const backend = backendOf(location)
  const checked = (read: Read | undefined, into: Uint8Array): Uint8Array => {
    if (!read) throw vanishedError(location)
    if (read.size === size && read.modified === modified && read.bytes.length === into.length) return into
    throw changedError(location, 'changed')
  }
  return {
    fill(offset, into) {
      const reading = backend.read(location, { offset, into, revision, sparse })
      return reading instanceof Promise ? reading.then((read) => checked(read, into)) : checked(reading, into)
    },
    close: () => backend.release?.(location),
  }
}

/** Call it before blaming a sample for a missing file. `root` is the dataset's. */
export function checkMounted(location: string, root: string): void {
  backendOf(location).checkMounted?.(location, root)
}

/** For a file or folder that was there when it was listed. */
export function vanishedError(location: string, root = parentOf(location)): BatchscopeError {
  checkMounted(location, root)
  return changedError(location, 'was moved or deleted')
}

/** Opens nothing until the first read. A file that is no longer as it was indexed is a SOURCE_CHANGED error. */
export function openBytes(file: FileRef): ByteSource {
  const { path: name, size, content: place = file } = file
  const content = 'segments' in place ? contentInMemory(place.segments) : contentAt(place.path, file)
  return {
    name,
    size,
    read(offset, length, into) {
      const end = offset + length
      if (Number.isInteger(offset) && Number.isInteger(length) && offset >= 0 && length >= 0 && end <= size) {
        return content.fill(offset, into ? into.subarray(0, length) : uninitialisedBytes(length))
      }
      throw truncatedError(name, `it has ${formatCount(size)} bytes, and refers to byte ${formatCount(end)}`)
    },
    close: () => content.close?.(),
  }
}

/** Undefined when there is no such file. */
export async function findFile(location: string): Promise<FileRef | undefined> {
  const stat = await backendOf(location).stat(location)
  if (stat?.kind !== 'file') return undefined
  const { kind, ...stamp } = stat
  return { path: location, ...stamp }
}

export async function isFolderAt(location: string): Promise<boolean> {
  return (await backendOf(location).stat(location))?.kind === 'folder'
}

/** A file of the dataset in `root` that is one value, such as a photo. No offsets point into it, so it is read as it is now. */
export async function readWholeFile(location: string, root = parentOf(location)): Promise<Uint8Array> {
  const read = await backendOf(location).read(location)
  if (read && read.bytes.length < read.size) throw changedError(location, 'changed')
  if (read) return read.bytes
  checkMounted(location, root)
  const message = `Cannot find ${location}.\nRestore the file, exclude its sample, or open the dataset again.`
  throw new BatchscopeError('PATH_NOT_FOUND', message, { path: location })
}

/** Opens a file for the length of `use`. */
export async function withBytes<T>(file: FileRef, use: (source: ByteSource) => T | Promise<T>): Promise<T> {
  const source = openBytes(file)
  try {
    return await use(source)
  } finally {
    source.close()
  }
}
