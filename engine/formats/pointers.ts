import type { FileRef } from '../storage/file-ref.js'
import { isPointer, POINTER_BYTES, pointerError } from '../storage/lfs.js'
import { joinLocation } from '../storage/location.js'
import { findFile, withBytes } from '../storage/storage.js'

const FILES_SEEN = 5

async function holdsPointer(file: FileRef): Promise<boolean> {
  return file.size < POINTER_BYTES && withBytes(file, async (source) => isPointer(await source.read(0, source.size)))
}

export async function refusePointer(file: FileRef): Promise<void> {
  if (await holdsPointer(file)) throw pointerError(file.path)
}

/** Looks at a few of what may be many files. */
export async function pointersAmong(root: string, keys: readonly string[]): Promise<{ found: string[]; seen: number }> {
  const found: string[] = []
  const seen = Math.min(keys.length, FILES_SEEN)
  for (let at = 0; at < seen; at++) {
    const file = await findFile(joinLocation(root, keys[Math.floor((at * keys.length) / seen)]))
    if (file && (await holdsPointer(file).catch(() => false))) found.push(file.path)
  }
  return { found, seen }
}
