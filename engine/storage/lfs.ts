import type { BatchscopeError } from '../errors/errors.js'
import { asBuffer } from '../runtime/memory.js'
import { unsupportedError } from './data-errors.js'

/** A pointer is about 130 bytes. Larger files are not opened to look. */
export const POINTER_BYTES = 256
export const POINTER_CAUSE = 'a Git LFS pointer, not the data'
export const POINTER_FIX = 'Run "git lfs pull" in its repository.'

/** A clone made without Git LFS holds these few lines of text in place of each large file. */
export function isPointer(bytes: Uint8Array): boolean {
  return bytes.length < POINTER_BYTES && asBuffer(bytes).toString('latin1', 0, 23) === 'version https://git-lfs'
}

export function pointerError(file: string): BatchscopeError {
  return unsupportedError(file, `it is ${POINTER_CAUSE}`, POINTER_FIX)
}
