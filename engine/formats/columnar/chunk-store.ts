import { setTimeout as delay } from 'node:timers/promises'
import { MAX_BUFFER_BYTES, SEGMENT_BYTES, sharedBytes } from '../../runtime/memory.js'
import { pack, packedSize, unpack } from './packing.js'
import type { Vector } from './vector.js'

/** Decoded column chunks that every thread sees. Its pages cost nothing until they are written. */
export interface ChunkStore {
  segments: Uint8Array[]
  /** The bytes taken in each segment. */
  used: Int32Array
  /** For each chunk: one of the states below, or else where it lies, as (segment + 1) · 2³² + offset. */
  places: BigInt64Array
}

const EMPTY = 0n
const CLAIMED = -1n
const NO_ROOM = -2n
/** Room for estimates that fall short. */
const SLACK = 1.25
const PATIENCE_MS = 1000
const SLOWEST_BYTES_PER_MS = 10_000

/** Undefined when the system will not reserve that much. */
export function createChunkStore(chunks: number, totalBytes: number, largestBytes: number): ChunkStore | undefined {
  const wanted = Math.ceil(totalBytes * SLACK) + 2 ** 16
  const size = Math.ceil(Math.min(wanted, MAX_BUFFER_BYTES, Math.max(SEGMENT_BYTES, 2 * SLACK * largestBytes)))
  const count = size === wanted ? 1 : Math.ceil(wanted / Math.max(size / 2, size - largestBytes))
  try {
    return {
      segments: Array.from({ length: count }, () => sharedBytes(size)),
      used: new Int32Array(new SharedArrayBuffer(4 * count)),
      places: new BigInt64Array(new SharedArrayBuffer(8 * chunks)),
    }
  } catch (error) {
    if (error instanceof RangeError) return undefined
    throw error
  }
}

export function isStored({ places }: ChunkStore, chunk: number): boolean {
  return Atomics.load(places, chunk) > 0n
}

function storedChunk({ segments, places }: ChunkStore, chunk: number): Vector | undefined {
  const place = Atomics.load(places, chunk)
  return place > 0n ? unpack(segments[Number(place >> 32n) - 1], Number(BigInt.asUintN(32, place))) : undefined
}

function write({ segments, used }: ChunkStore, vector: Vector): bigint {
  const size = packedSize(vector)
  for (const [at, segment] of segments.entries()) {
    for (let offset; (offset = Atomics.load(used, at)) + size <= segment.length;) {
      if (Atomics.compareExchange(used, at, offset, offset + size) !== offset) continue
      pack(vector, segment, offset)
      return (BigInt(at + 1) << 32n) + BigInt(offset)
    }
  }
  return NO_ROOM
}

/**
 * The chunk from shared memory, decoded first if no thread has done so. `shared` is false when it found no room.
 * A claim only saves work: its holder may have been killed, so a thread that waits too long decodes the chunk too.
 */
export async function loadChunk(
  store: ChunkStore,
  chunk: number,
  estimatedBytes: number,
  decode: () => Promise<Vector>,
): Promise<{ vector: Vector; shared: boolean }> {
  const { places } = store
  const deadline = performance.now() + PATIENCE_MS + estimatedBytes / SLOWEST_BYTES_PER_MS
  // Not Atomics.wait: the holder may be another reader on this very thread.
  while (Atomics.compareExchange(places, chunk, EMPTY, CLAIMED) === CLAIMED && performance.now() < deadline)
    await delay(1)
  let vector = storedChunk(store, chunk)
  if (vector) return { vector, shared: true }
  try {
    vector = await decode()
    // A place is published only once its bytes are whole, and the first one stands.
    if (Atomics.load(places, chunk) === CLAIMED) Atomics.compareExchange(places, chunk, CLAIMED, write(store, vector))
  } finally {
    Atomics.compareExchange(places, chunk, CLAIMED, EMPTY)
  }
  const stored = storedChunk(store, chunk)
  return { vector: stored ?? vector, shared: stored !== undefined }
}
