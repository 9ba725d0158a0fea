import type { Extent } from '../../dataset/remote.js'
import { formatBytes } from '../../errors/wording.js'
import { uninitialisedBytes } from '../../runtime/memory.js'
import type { FileRef, FileStamp } from '../file-ref.js'
import { limitError, LIMITS } from '../limits.js'

/** Callers await every answer. A backend that has one at hand may skip the promise, which small reads notice. */
export type Awaitable<T> = T | Promise<T>

/**
 * Why an entry cannot be read: it is a link that is `looping`, `dangling`, or `lost` with the whole folder that it
 * leads into, or it is `misnamed` in bytes that are not UTF-8.
 */
export type Flaw = 'looping' | 'dangling' | 'lost' | 'misnamed'

export interface Entry {
  name: string
  /** Of what it leads to, for a link. */
  kind: 'file' | 'folder' | 'other'
  /** For a link to a folder: that folder's `real` location. */
  target?: string
  flaw?: Flaw
}

/** A folder's `real` location has no links in it. */
export type Stat =
  ({ kind: 'file' } & FileStamp & Pick<FileRef, 'sequential'>) | { kind: 'folder'; real: string } | { kind: 'other' }

export interface Range {
  offset: number
  into: Uint8Array
  /** The version of the file that the offset belongs to. */
  revision: string
  /** The bytes around it are not wanted, so slow storage should not fetch them. */
  sparse?: boolean
}

/** The size and time are the file's as of the read, so that a change is noticed. */
export interface Read extends Pick<FileStamp, 'size' | 'modified'> {
  /** Fewer than were asked for only where the file ends. */
  bytes: Uint8Array
}

/** One kind of storage. Each call gives undefined when nothing is at the location, and throws coded errors. */
export interface Backend {
  /** What a folder holds directly, in any order. */
  list(folder: string): Awaitable<Entry[] | undefined>
  stat(location: string): Awaitable<Stat | undefined>
  /** With no range, the whole file, in `bytesForFile`. */
  read(location: string, range?: Range): Awaitable<Read | undefined>
  /** Starts on calls that will soon be made, where each has a long wait. */
  foresee?(call: 'list' | 'stat', locations: string[]): void
  /** Where the bytes lie in the storage beneath. */
  place?(extent: Extent): Awaitable<Extent | undefined>
  /** Lets go of whatever ranged reads of the file have kept open. */
  release?(location: string): void
  /** Throws a MACHINE_FAULT where `location` is missing because the drive of the dataset in `root` is, or access was denied. */
  checkMounted?(location: string, root: string): void
}

export function checkWholeSize(location: string, size: number): void {
  if (size <= LIMITS.valueBytes) return
  throw limitError(location, `it is ${formatBytes(size)}, and the limit is ${formatBytes(LIMITS.valueBytes)}`)
}

/** Memory for a file that is read whole. */
export function bytesForFile(location: string, size: number): Uint8Array {
  checkWholeSize(location, size)
  return uninitialisedBytes(size)
}
