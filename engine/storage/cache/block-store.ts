import {
  closeSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import path from 'node:path'
import { threadId } from 'node:worker_threads'
import { crc32 } from 'node:zlib'
import { cacheLimit } from '../limits.js'
import { blocksFolder, makeRoomFor, trimBlocks } from './block-budget.js'
import { THIS_PROCESS } from './owner.js'

/*
 * Downloaded blocks, one file each, which all threads and processes share with no lock. A name stands for one content
 * for ever, a file appears whole or not at all, and any may be removed at any time.
 */

export const BLOCK_BYTES = 2 ** 18
/** Each page follows its checksum, so a small read checks little, and a power cut needs no fsync. */
const PAGE_BYTES = 2 ** 13
const STORED_PAGE_BYTES = 4 + PAGE_BYTES
/** What a thread keeps of the blocks that the disk did not take. */
const UNSTORED_BLOCKS = 128
const FAILURE_LASTS_MS = 10_000
/** A claim only saves a download, and its holder may have been killed. */
const CLAIM_LASTS_MS = 1500

const scratch = Buffer.allocUnsafeSlow((BLOCK_BYTES / PAGE_BYTES) * STORED_PAGE_BYTES)
const unstored = new Map<string, Uint8Array>()
let failedAt = -Infinity

const locationOf = (name: string): string => `${blocksFolder()}${path.sep}${name[0]}${path.sep}${name}`

/** How much may be fetched before it is needed, without pushing out what is needed sooner. */
export function roomAhead(): number {
  return performance.now() - failedAt < FAILURE_LASTS_MS ? 0 : cacheLimit() / 8
}

/** Up to `length` bytes, valid until the next call. Undefined where the block is absent or damaged. */
export function readBlock(name: string, offset = 0, length = BLOCK_BYTES): Uint8Array | undefined {
  const held = unstored.get(name)
  if (held) return held.subarray(offset, offset + length)
  const first = Math.floor(offset / PAGE_BYTES)
  const pages = Math.ceil((offset + length) / PAGE_BYTES) - first
  let descriptor = -1
  let count: number
  try {
    descriptor = openSync(locationOf(name), 'r')
    count = readSync(descriptor, scratch, 0, pages * STORED_PAGE_BYTES, first * STORED_PAGE_BYTES)
  } catch {
    return undefined
  } finally {
    if (descriptor >= 0) closeSync(descriptor)
  }
  let size = 0
  for (let at = 0; at < count; at += STORED_PAGE_BYTES) {
    const page = scratch.subarray(at + 4, Math.min(count, at + STORED_PAGE_BYTES))
    if (page.length === 0 || scratch.readUInt32LE(at) !== crc32(page, first + size / PAGE_BYTES + 1)) return undefined
    size += page.copy(scratch, size)
  }
  const start = offset - first * PAGE_BYTES
  return scratch.subarray(start, Math.min(size, start + length))
}

/** Whether the block is there. If so, it is now the last that will be removed. */
export function renewBlock(name: string): boolean {
  if (unstored.has(name)) return true
  const location = locationOf(name)
  try {
    // An exception for each block of a first epoch would cost more than this second call.
    if (!statSync(location, { throwIfNoEntry: false })) return false
    utimesSync(location, Date.now() / 1000, Date.now() / 1000)
    return true
  } catch (error) {
    // A read-only cache still serves.
    return (error as NodeJS.ErrnoException).syscall === 'utime' && (error as NodeJS.ErrnoException).code !== 'ENOENT'
  }
}

function create(location: string, content: Uint8Array | string, flag: string): void {
  try {
    writeFileSync(location, content, { flag })
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
    mkdirSync(path.dirname(location), { recursive: true, mode: 0o700 })
    writeFileSync(location, content, { flag })
  }
}

function store(name: string, bytes: Uint8Array): boolean {
  let size = 0
  for (let at = 0; at < bytes.length; at += PAGE_BYTES) {
    const page = bytes.subarray(at, at + PAGE_BYTES)
    scratch.set(page, scratch.writeUInt32LE(crc32(page, at / PAGE_BYTES + 1), size))
    size += 4 + page.length
  }
  const location = locationOf(name)
  const draft = `${location}.${THIS_PROCESS}-${threadId}`
  try {
    if (!makeRoomFor(size)) return false
    create(draft, scratch.subarray(0, size), 'w')
    renameSync(draft, location)
    return true
  } catch (error) {
    failedAt = performance.now()
    if (['ENOSPC', 'EDQUOT'].includes((error as NodeJS.ErrnoException).code!)) trimBlocks((used) => used / 2)
    return false
  }
}

/** Never fails: a full or read-only disk only means more downloads. */
export function writeBlock(name: string, bytes: Uint8Array): void {
  unstored.delete(name)
  if (store(name, bytes)) return
  unstored.set(name, new Uint8Array(bytes))
  if (unstored.size > UNSTORED_BLOCKS) unstored.delete(unstored.keys().next().value!)
}

/** Tells other ranks that this one is fetching a block, and gives the way to take that back. Undefined if one of them is. */
export function claimBlock(name: string): (() => void) | undefined {
  const location = `${locationOf(name)}.claim`
  try {
    create(location, '', 'wx')
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') return () => undefined
    const claim = statSync(location, { throwIfNoEntry: false })
    if (!claim || Math.abs(Date.now() - claim.mtimeMs) < CLAIM_LASTS_MS) return undefined
  }
  return () => rmSync(location, { force: true })
}
