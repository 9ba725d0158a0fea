import { deserialize, serialize } from 'node:v8'
import { alignUp, copyBytes, sharedArray } from '../../runtime/memory.js'
import { pack, unpack, type Packable, type Packed } from './packing.js'

const SEGMENT_BYTES = 2 ** 30
const GROWTH_BYTES = 8 * 2 ** 20
const UNIT_BYTES = 64
const PREFIX_BYTES = 8
const USED_UNITS = 0
const SAMPLES = 1
const EMPTY = 0
const CLAIMED = 1
const FIRST_UNIT = 2
/** Positions are 32-bit counts of units. */
export const MAX_CACHE_BYTES = (2 ** 32 - FIRST_UNIT) * UNIT_BYTES

export type CachedSample = Record<string, Packable>

export interface CacheMemory {
  budget: number
  counters: Uint32Array
  /** For each sample: empty, claimed by a writer, or its entry's unit plus `FIRST_UNIT`. */
  entries: Uint32Array
  /** They start empty, and whichever thread needs room grows them. */
  segments: SharedArrayBuffer[]
}

export function createCacheMemory(samples: number, budget: number): CacheMemory {
  const segments = Array.from(
    { length: Math.ceil(budget / SEGMENT_BYTES) },
    (_, at) => new SharedArrayBuffer(0, { maxByteLength: Math.min(SEGMENT_BYTES, budget - at * SEGMENT_BYTES) }),
  )
  return { budget, counters: sharedArray(Uint32Array, 2), entries: sharedArray(Uint32Array, samples), segments }
}

/**
 * Whole samples in shared memory, for all workers. Nothing is evicted: under a shuffle every sample is equally
 * likely to come next, so keeping the first that fit is as good as any policy, and readers need no lock.
 */
export class SampleCache {
  /** Set once this thread has met a sample that did not fit. */
  full = false

  constructor(private readonly memory: CacheMemory) {}

  get bytes(): number {
    return Atomics.load(this.memory.counters, USED_UNITS) * UNIT_BYTES
  }

  get samples(): number {
    return Atomics.load(this.memory.counters, SAMPLES)
  }

  /** Lets go of the memory, once no thread uses the cache any more. Returns how much that was. */
  free(): number {
    this.memory.segments.length = 0
    return this.bytes
  }

  has(index: number): boolean {
    return Atomics.load(this.memory.entries, index) >= FIRST_UNIT
  }

  /** The values are views of the cache. */
  get(index: number): CachedSample | undefined {
    const entry = Atomics.load(this.memory.entries, index)
    if (entry < FIRST_UNIT) return undefined
    const address = (entry - FIRST_UNIT) * UNIT_BYTES
    const segment = this.memory.segments[Math.floor(address / SEGMENT_BYTES)]
    const start = address % SEGMENT_BYTES
    const [blobBytes, outlineBytes] = new Uint32Array(segment, start, 2)
    const view = (offset: number, length: number): Uint8Array =>
      new Uint8Array(segment, start + PREFIX_BYTES + offset, length)
    return unpack(deserialize(view(blobBytes, outlineBytes)) as Packed, view) as CachedSample
  }

  put(index: number, sample: CachedSample): void {
    const { entries, counters } = this.memory
    if (Atomics.compareExchange(entries, index, EMPTY, CLAIMED) !== EMPTY) return
    const blobs: [offset: number, bytes: Uint8Array][] = []
    let blobBytes = 0
    const outline = serialize(
      pack(sample, (bytes) => {
        const offset = blobBytes
        blobs.push([offset, bytes])
        blobBytes = alignUp(offset + bytes.length)
        return offset
      }),
    )
    const room = this.reserve(PREFIX_BYTES + blobBytes + outline.length)
    if (!room) {
      this.full = true
      return
    }
    new Uint32Array(room.bytes.buffer, room.bytes.byteOffset, 2).set([blobBytes, outline.length])
    for (const [offset, bytes] of [...blobs, [blobBytes, outline] as const])
      copyBytes(room.bytes, PREFIX_BYTES + offset, bytes)
    Atomics.store(entries, index, room.address / UNIT_BYTES + FIRST_UNIT)
    Atomics.add(counters, SAMPLES, 1)
  }

  private reserve(length: number): { address: number; bytes: Uint8Array } | undefined {
    const { counters, segments, budget } = this.memory
    const size = alignUp(length, UNIT_BYTES)
    for (;;) {
      const used = Atomics.load(counters, USED_UNITS)
      let address = used * UNIT_BYTES
      if ((address % SEGMENT_BYTES) + size > SEGMENT_BYTES) address = alignUp(address, SEGMENT_BYTES)
      if (size > SEGMENT_BYTES || address + size > budget) return undefined
      if (Atomics.compareExchange(counters, USED_UNITS, used, (address + size) / UNIT_BYTES) !== used) continue
      const segment = segments[Math.floor(address / SEGMENT_BYTES)]
      const start = address % SEGMENT_BYTES
      return growTo(segment, start + size) ? { address, bytes: new Uint8Array(segment, start, length) } : undefined
    }
  }
}

function growTo(segment: SharedArrayBuffer, byteLength: number): boolean {
  try {
    if (segment.byteLength < byteLength)
      segment.grow(Math.min(segment.maxByteLength, alignUp(byteLength, GROWTH_BYTES)))
  } catch {
    // Either another thread has grown it further, or the system has no more memory. The length tells which.
  }
  return segment.byteLength >= byteLength
}
