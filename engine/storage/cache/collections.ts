import { accessSync, appendFileSync, chmodSync, constants, mkdirSync, opendirSync, readdirSync } from 'node:fs'
import { rmSync, statfsSync, statSync, unlinkSync, utimesSync } from 'node:fs'
import path from 'node:path'
import { messageOf } from '../../errors/errors.js'
import { cacheFolder } from '../../runtime/locations.js'
import { cacheLimit } from '../limits.js'
import { leasedNames, leaseUntilReleased, UNRENEWED_LASTS_MS } from './leases.js'

/*
 * The shared cache has a folder for each dataset, its collection. Room is made only in collections that no loader has
 * open. Under a shuffle every sample is equally likely to come next, so one that is in use keeps the first that fit.
 *
 * Two tallies count a collection's disk, with a byte for each unit taken or freed. Appending is atomic, so their sizes
 * count for all processes with no lock.
 */

export const DIGEST_NAME = /^[\da-f]{32}$/
const UNIT_BYTES = 4096
/** How much a thread writes before it looks at the other collections and at the disk again. */
const MOST_UNCHECKED_BYTES = 2 ** 22
/** Making room reads the leases and a folder, so it frees enough not to come again soon. */
const MOST_FREED_AHEAD_BYTES = 2 ** 26
/** Left on the disk for checkpoints and logs, or a twentieth of a small disk. */
const SPARED_BYTES = 4 * 2 ** 30
const REFUSAL_LASTS_MS = 5000

export const collectionsFolder = (): string => path.join(cacheFolder(), 'decoded')

const sizeOf = (location: string): number => statSync(location, { throwIfNoEntry: false })?.size ?? 0
const onDisk = (bytes: number): number => Math.ceil(bytes / UNIT_BYTES) * UNIT_BYTES

function bytesIn(folder: string): number {
  return Math.max(0, sizeOf(path.join(folder, 'taken')) - sizeOf(path.join(folder, 'freed'))) * UNIT_BYTES
}

function count(folder: string, change: number): void {
  if (change === 0) return
  const tally = path.join(folder, change > 0 ? 'taken' : 'freed')
  appendFileSync(tally, Buffer.alloc(Math.abs(change) / UNIT_BYTES), { mode: 0o600 })
}

function collectionsIn(root: string): string[] {
  return readdirSync(root).flatMap((name) => (DIGEST_NAME.test(name) ? path.join(root, name) : []))
}

const totalIn = (root: string): number => collectionsIn(root).reduce((sum, folder) => sum + bytesIn(folder), 0)

/** Returns how much it freed. Of several that remove one entry, only one succeeds and counts it. */
function removeEntries(folder: string, wanted: number): number {
  const entries = opendirSync(folder)
  let freed = 0
  try {
    for (let entry; freed < wanted && (entry = entries.readSync());) {
      if (!DIGEST_NAME.test(entry.name)) continue
      const location = path.join(folder, entry.name)
      try {
        const bytes = onDisk(sizeOf(location))
        unlinkSync(location)
        freed += bytes
      } catch {
        // Another rank was first.
      }
    }
  } finally {
    entries.closeSync()
  }
  if (freed >= wanted) {
    count(folder, -freed)
    return freed
  }
  // This also mends a tally that a killed writer left too high.
  const counted = bytesIn(folder)
  rmSync(folder, { recursive: true, force: true })
  return counted
}

/** Takes from the collections that no loader has open, the least lately used first. */
function freeUnused(root: string, wanted: number): void {
  const leased = leasedNames(UNRENEWED_LASTS_MS)
  const unused = collectionsIn(root)
    .filter((folder) => !leased.has(path.basename(folder)))
    .map((folder) => ({
      folder,
      usedMs: statSync(path.join(folder, 'taken'), { throwIfNoEntry: false })?.mtimeMs ?? 0,
    }))
  for (const { folder } of unused.sort((a, b) => a.usedMs - b.usedMs)) {
    if (wanted <= 0) return
    try {
      wanted -= removeEntries(folder, wanted)
    } catch {
      // Another rank has removed it.
    }
  }
}

/** Applies a cap that has been lowered. Never fails. */
export function keepCollectionsWithinCap(): void {
  try {
    const excess = totalIn(collectionsFolder()) - cacheLimit()
    if (excess > 0) freeUnused(collectionsFolder(), excess)
  } catch {
    // There are none, or the folder is read-only.
  }
}

/** Whether the folder may be read, and what keeps it from being filled. Another user could read or forge the pixels. */
export function checkCollections(): { isUsable: boolean; warning?: string } {
  const root = collectionsFolder()
  const fix = 'Set BATCHSCOPE_CACHE to a folder of your own.'
  let isUsable = false
  try {
    mkdirSync(root, { recursive: true, mode: 0o700 })
    const { uid, mode } = statSync(root)
    isUsable = uid === (process.getuid?.() ?? uid)
    if (!isUsable) return { isUsable, warning: `The shared cache is not used: ${root} is another user's. ${fix}` }
    accessSync(root, constants.W_OK)
    if (process.getuid && mode & 0o077) chmodSync(root, 0o700)
    return { isUsable }
  } catch (error) {
    return { isUsable, warning: `The shared cache cannot be filled: ${messageOf(error)}. ${fix}` }
  }
}

/** What a loader's threads are told of its collection. */
export interface CollectionSetup {
  folder: string
  /** The most that this collection may take, and all of them together. */
  budget: number
  cap: number
}

/** One thread's way to a collection. Nothing in it fails: a full or read-only disk only means more decoding. */
export class Collection {
  private refusedAt = -Infinity
  /** The most that the collection may take, as of the last look around, and what may be written until the next. */
  private allowed = 0
  private unchecked = 0
  private endLease?: () => void

  constructor(private readonly setup: CollectionSetup) {}

  get bytes(): number {
    try {
      return bytesIn(this.setup.folder)
    } catch {
      return 0
    }
  }

  /** False for a while after an entry did not fit. */
  get hasRoom(): boolean {
    return performance.now() - this.refusedAt > REFUSAL_LASTS_MS
  }

  /** Keeps others from taking its room, until `release`. */
  hold(): void {
    this.endLease = leaseUntilReleased(this.setup.folder)
    this.markUsed()
  }

  release(): void {
    this.markUsed()
    this.endLease?.()
  }

  locationOf(name: string): string {
    return `${this.setup.folder}${path.sep}${name}`
  }

  /** Has `write` add an entry of this size, or replace the one of that name, if there is room. */
  write(location: string, byteLength: number, write: () => void): void {
    const { folder } = this.setup
    const size = onDisk(byteLength)
    try {
      const growth = size - onDisk(sizeOf(location))
      if (growth > 0 && !this.makeRoom(growth)) return this.refuse()
      // Counted first, so that a kill can only leave the tally too high.
      count(folder, growth)
      try {
        write()
      } catch (error) {
        rmSync(location, { force: true })
        count(folder, -size)
        throw error
      }
    } catch {
      this.refuse()
    }
  }

  private refuse(): void {
    this.refusedAt = performance.now()
    this.unchecked = 0
  }

  private makeRoom(bytes: number): boolean {
    const { folder, budget, cap } = this.setup
    const wanted = bytesIn(folder) + bytes
    if (wanted > Math.min(budget, cap)) return false
    if ((this.unchecked -= bytes) >= 0 && wanted <= this.allowed) return true
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    this.lookAround()
    if (wanted > this.allowed) {
      freeUnused(path.dirname(folder), wanted - this.allowed + Math.min(MOST_FREED_AHEAD_BYTES, cap / 64))
      this.lookAround()
    }
    return wanted <= this.allowed
  }

  private lookAround(): void {
    const { folder, cap } = this.setup
    const { bavail, blocks, bsize } = statfsSync(folder)
    const free = bavail * bsize - Math.min(SPARED_BYTES, (blocks * bsize) / 20)
    this.allowed = bytesIn(folder) + Math.min(free, cap - totalIn(path.dirname(folder)))
    this.unchecked = Math.min(MOST_UNCHECKED_BYTES, cap / 512)
  }

  /** The tally's time orders the collections, since removing entries changes the folder's. That one puts off expiry. */
  private markUsed(): void {
    try {
      for (const location of [this.setup.folder, this.locationOf('taken')]) utimesSync(location, new Date(), new Date())
    } catch {
      // It is still empty, or read-only.
    }
  }
}
