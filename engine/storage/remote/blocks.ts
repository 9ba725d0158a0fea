import { hash } from 'node:crypto'
import { BLOCK_BYTES } from '../cache/block-store.js'
import type { Service, Version } from './service.js'

/** What all the objects of one opening share. */
export interface Host {
  /** Tells apart the servers that one location may stand for. */
  readonly scope: string
  service(): Promise<Service>
  /** Undefined until an answer has shown it. */
  honoursRanges?: boolean
  hasAnswered: boolean
}

export interface RemoteFile extends Version {
  host: Host
  location: string
  /** Those of its blocks' names that have been worked out. */
  names?: string[]
}

/** Where a server tells no version, the revision is this mark and a digest of each block. */
export const BY_CONTENT = 'content:'
const DIGEST_LENGTH = 16

export function blockDigest(bytes: Uint8Array): string {
  return hash('sha1', bytes).slice(0, DIGEST_LENGTH)
}

/** What must be the same for a block's bytes to be the same. */
export function blockVersion({ size, revision }: Version, block: number): string {
  if (!revision.startsWith(BY_CONTENT)) return `${size} ${revision}`
  const start = BY_CONTENT.length + block * DIGEST_LENGTH
  return revision.slice(start, start + DIGEST_LENGTH)
}

export function cacheName({ scope }: Host, location: string, part: string): string {
  return hash('sha256', `${scope}\0${location}\0${part}`).slice(0, 32)
}

export function blockName(file: RemoteFile, block: number): string {
  return ((file.names ??= [])[block] ??= cacheName(file.host, file.location, `${block} ${blockVersion(file, block)}`))
}

export function blockAt(offset: number): number {
  return Math.floor(offset / BLOCK_BYTES)
}

export function blockCount({ size }: Version): number {
  return Math.ceil(size / BLOCK_BYTES)
}
