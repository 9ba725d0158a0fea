import type { DataFile } from '../file-ref.js'

/** Bytes already in memory, as a file. */
export function memoryFile(key: string, bytes: Uint8Array): DataFile {
  return { key, path: key, size: bytes.length, modified: 0, revision: '', content: { segments: [bytes] } }
}
