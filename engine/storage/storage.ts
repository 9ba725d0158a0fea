import { formatCount } from '../errors/wording.js'
import { uninitialisedBytes } from '../runtime/memory.js'
import type { ByteSource } from './byte-source.js'
import { truncatedError } from './data-errors.js'
import type { FileRef } from './file-ref.js'
import { LocalFile, readLocalFile, stampOf, statLocal } from './local.js'

/* The only way from a path to bytes. Another kind of storage is one more branch in each function here. */

interface Backing {
  readInto(offset: number, target: Uint8Array): void
  close?(): void
}

function memoryBacking(segments: Uint8Array[]): Backing {
  return {
    readInto(offset, target) {
      for (let done = 0; done < target.length;) {
        const start = (offset + done) % segments[0].length
        const segment = segments[Math.floor((offset + done) / segments[0].length)]
        const part = segment.subarray(start, start + target.length - done)
        target.set(part, done)
        done += part.length
      }
    },
  }
}

/** Opens nothing until the first read. A file that is no longer as it was indexed is a SOURCE_CHANGED error. */
export function openBytes(file: FileRef): ByteSource {
  const { path: name, size, content = file } = file
  const backing: Backing = 'segments' in content ? memoryBacking(content.segments) : new LocalFile(content.path, file)
  return {
    name,
    size,
    read(offset, length, into) {
      if (!(
        Number.isInteger(offset) &&
        Number.isInteger(length) &&
        offset >= 0 &&
        length >= 0 &&
        offset + length <= size
      )) {
        throw truncatedError(
          name,
          `it has ${formatCount(size)} bytes, and refers to byte ${formatCount(offset + length)}`,
        )
      }
      const target = into ? into.subarray(0, length) : uninitialisedBytes(length)
      backing.readInto(offset, target)
      return target
    },
    close: () => backing.close?.(),
  }
}

/** Undefined when there is no such file. */
export function findFile(path: string): FileRef | undefined {
  const stats = statLocal(path)
  return stats?.isFile() ? { path, ...stampOf(stats) } : undefined
}

/** A file that is one value, such as a photo. No offsets point into it, so it is read as it is now. */
export function readWholeFile(path: string): Uint8Array | Promise<Uint8Array> {
  return readLocalFile(path)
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

/** A range in order, each chunk in memory of its own. */
export async function* readChunks(
  source: ByteSource,
  start = 0,
  end = source.size,
  chunkBytes = 2 ** 20,
): AsyncGenerator<Uint8Array> {
  for (let at = start; at < end; at += chunkBytes) yield await source.read(at, Math.min(chunkBytes, end - at))
}
