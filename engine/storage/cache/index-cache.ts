import { createHash } from 'node:crypto'
import { utimesSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { cacheFolder } from '../../runtime/locations.js'
import { copyBytes, sharedBytes } from '../../runtime/memory.js'
import { isUnsettled, type FileRef } from '../file-ref.js'
import { writeThroughDraft } from './drafts.js'
import { expireIndexes } from './expiry.js'
import { encodeIndex, readIndex } from './index-file.js'

export interface IndexIdentity {
  /** The kind of index and the version of its layout, such as `tar-1`. Raise the version when either changes. */
  kind: string
  files: readonly FileRef[]
  /** Any settings that the index depends on, as JSON. */
  options?: unknown
  /** Stores it as JSON, so that the app and the CLI share one. */
  portable?: boolean
}

export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 32)
}

/** Moves each typed array inside arrays, maps and plain objects into shared memory, in place. */
export function shareArrays<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value
  if (ArrayBuffer.isView(value)) {
    if (value.buffer instanceof SharedArrayBuffer) return value
    const copy = sharedBytes(value.byteLength)
    copyBytes(copy, 0, new Uint8Array(value.buffer, value.byteOffset, value.byteLength))
    return Buffer.isBuffer(value) ? (copy as T) : new (value.constructor as new (buffer: unknown) => T)(copy.buffer)
  }
  if (value instanceof Map) {
    for (const [key, inner] of value) value.set(key, shareArrays(inner))
  } else if (Array.isArray(value)) {
    for (let at = 0; at < value.length; at++) value[at] = shareArrays<unknown>(value[at])
  } else {
    const record = value as Record<string, unknown>
    for (const key of Object.keys(record)) if (typeof record[key] === 'object') record[key] = shareArrays(record[key])
  }
  return value
}

function locationOf({ kind, files, options, portable }: IndexIdentity): string {
  // An older V8 cannot read what a newer one wrote, and the app and the CLI may differ.
  const encoding = portable ? 'json' : process.versions.v8.split('.')[0]
  const name = digestOf([files.map((file) => file.path), options ?? null, encoding])
  return path.join(cacheFolder(), 'indexes', `${kind}-${name}.index`)
}

function stampsOf({ files }: IndexIdentity): string {
  return JSON.stringify(files.map(({ size, modified, revision }) => [size, modified, revision]))
}

/** Puts off an index's expiry. */
function markUsed(location: string): void {
  try {
    utimesSync(location, new Date(), new Date())
  } catch {
    // Where the cache is read-only, nothing expires either.
  }
}

/** Undefined when the index is absent, damaged, or was built from other versions of the files. */
export function loadIndex<Index>(identity: IndexIdentity): Index | undefined {
  try {
    const location = locationOf(identity)
    const index = readIndex(location, stampsOf(identity), identity.portable) as Index
    markUsed(location)
    return index
  } catch {
    return undefined
  }
}

export async function saveIndex(identity: IndexIdentity, index: unknown): Promise<void> {
  if (identity.files.some(isUnsettled)) return
  try {
    const location = locationOf(identity)
    const parts = encodeIndex(index, stampsOf(identity), identity.portable)
    await expireIndexes()
    await writeThroughDraft(location, (descriptor) => {
      for (const part of parts) writeFileSync(descriptor, part)
    })
  } catch {
    // A full or read-only cache folder only makes the next opening slower.
  }
}

/**
 * The stored index, or else a new one from `build`. Either way its typed arrays are in shared memory.
 * An index is plain data. Keep its warnings in it, since `build` does not run again.
 */
export async function cachedIndex<Index>(identity: IndexIdentity, build: () => Index | Promise<Index>): Promise<Index> {
  // Bytes made in memory have no stamp to tell their versions apart.
  if (identity.files.some(({ revision }) => revision === '')) return shareArrays(await build())
  const stored = loadIndex<Index>(identity)
  if (stored !== undefined) return stored
  const index = await build()
  await saveIndex(identity, index)
  return shareArrays(index)
}
