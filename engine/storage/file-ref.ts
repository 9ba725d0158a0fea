/** Which version of a file was indexed. */
export interface FileStamp {
  size: number
  /** The modification time, in milliseconds. */
  modified: number
  /** Differs after any write, even one that restores the size and time. Only the cache is this strict. */
  revision: string
}

/** A file as it was when it was indexed. Plain data: put it in a reader's state, and pass it to `openBytes`. */
export interface FileRef extends FileStamp {
  /** The location of the user's file, which errors name. */
  path: string
  /** Set where it is cheap to read only from start to end, as a large file in a zip is. */
  sequential?: boolean
  /** Set by a reader that skips most of the file. */
  sparse?: boolean
  /** Where the bytes are, for a file that was unpacked: in the cache folder, or in shared segments of one size. */
  content?: { path: string } | { segments: Uint8Array[] }
}

export interface DataFile extends FileRef {
  /** The POSIX path from the dataset's root. */
  key: string
}

export const COARSEST_CLOCK_MS = 2000

/** Where times are in whole seconds, a file this new can change again and keep its stamp. */
export function isUnsettled({ modified, content }: FileRef): boolean {
  return !content && modified % 1000 === 0 && Math.abs(Date.now() - modified) < COARSEST_CLOCK_MS
}
