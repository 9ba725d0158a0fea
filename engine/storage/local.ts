import { closeSync, fstatSync, openSync, readSync, statSync, type Stats } from 'node:fs'
import { BatchscopeError, toBatchscopeError } from '../errors/errors.js'
import { formatBytes } from '../errors/wording.js'
import { uninitialisedBytes } from '../runtime/memory.js'
import { changedError } from './data-errors.js'
import { limitError, LIMITS } from './limits.js'
import { encodeName } from './file-names.js'
import type { FileRef, FileStamp } from './file-ref.js'

/** Threads share the process's limit on descriptors, which is 256 on macOS. */
const MAX_OPEN_FILES = 16
/** One read call takes less than 2 GiB. */
const MAX_READ_BYTES = 2 ** 30

/** This thread's open files, least recently used first. */
const openFiles = new Map<LocalFile, number>()

function isMissing(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG'].includes((error as NodeJS.ErrnoException).code ?? '')
}

/** Follows links. Undefined when nothing is there. */
export function statLocal(path: string): Stats | undefined {
  try {
    return statSync(encodeName(path))
  } catch (error) {
    if (isMissing(error)) return undefined
    throw toBatchscopeError(error)
  }
}

export function stampOf({ size, mtimeMs, ctimeMs, ino }: Stats): FileStamp {
  return { size, modified: mtimeMs, revision: `${ctimeMs}:${ino}` }
}

function openFile(path: string, missingError: () => Error): number {
  try {
    return openSync(encodeName(path), 'r')
  } catch (error) {
    throw isMissing(error) ? missingError() : toBatchscopeError(error)
  }
}

function fill(descriptor: number, path: string, offset: number, target: Uint8Array): void {
  for (let done = 0; done < target.length;) {
    let count: number
    try {
      count = readSync(descriptor, target, done, Math.min(MAX_READ_BYTES, target.length - done), offset + done)
    } catch (error) {
      throw toBatchscopeError(Object.assign(error as Error, { path, message: `Cannot read ${path}: ${String(error)}` }))
    }
    if (count === 0) throw changedError(path, 'changed')
    done += count
  }
}

export function readLocalFile(path: string): Uint8Array {
  const descriptor = openFile(path, () => {
    const message = `Cannot find ${path}.\nRestore the file, exclude its sample, or open the dataset again.`
    return new BatchscopeError('PATH_NOT_FOUND', message, { path })
  })
  try {
    const { size } = fstatSync(descriptor)
    if (size > LIMITS.valueBytes) {
      throw limitError(path, `it is ${formatBytes(size)}, and the limit is ${formatBytes(LIMITS.valueBytes)}`)
    }
    const bytes = uninitialisedBytes(size)
    fill(descriptor, path, 0, bytes)
    return bytes
  } finally {
    closeSync(descriptor)
  }
}

/** A file on disk, opened on demand. */
export class LocalFile {
  constructor(
    private readonly path: string,
    private readonly stamp: Pick<FileRef, 'size' | 'modified'>,
  ) {}

  readInto(offset: number, target: Uint8Array): void {
    const descriptor = this.descriptor()
    fill(descriptor, this.path, offset, target)
    // Checked after the read, so that a write at any moment before it is noticed.
    const { size, mtimeMs } = fstatSync(descriptor)
    if (size !== this.stamp.size || mtimeMs !== this.stamp.modified) throw changedError(this.path, 'changed')
  }

  close(): void {
    const descriptor = openFiles.get(this)
    if (openFiles.delete(this)) closeSync(descriptor!)
  }

  private descriptor(): number {
    const descriptor = openFiles.get(this) ?? openFile(this.path, () => changedError(this.path, 'was moved or deleted'))
    openFiles.delete(this)
    openFiles.set(this, descriptor)
    if (openFiles.size > MAX_OPEN_FILES) openFiles.keys().next().value!.close()
    return descriptor
  }
}
