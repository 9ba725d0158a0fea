import { alignUp, copyBytes, memoryLimit, sharedArray, sharedBytes } from '../../runtime/memory.js'

const MEMORY_SHARE = 1 / 32
const MOST_BYTES = 2 ** 30
/** Dense enough for a photo of 12 megapixels. Memory that is never written is never taken. */
const MOST_BYTES_A_SAMPLE = 2 ** 16
/** Sparse indexes of all files save more than dense ones of a few, down to about one entry for each row. */
const LEAST_BYTES_A_SAMPLE = 512
/** The index's length. Indexes are aligned to as many bytes. */
const PREFIX_BYTES = 8

/** The indexes of one field's JPEGs, for all workers. The first that fit stay, so readers need no lock. */
export interface CropIndexes {
  /** The most bytes that one index should take. */
  indexRoom: number
  used: Uint32Array
  /** For each sample, where its index starts, or 0. */
  starts: Uint32Array
  bytes: Uint8Array
}

export function createCropIndexes(samples: number, fields: number): CropIndexes {
  const room = Math.min(samples * MOST_BYTES_A_SAMPLE, Math.min(MOST_BYTES, memoryLimit() * MEMORY_SHARE) / fields)
  const share = Math.max(LEAST_BYTES_A_SAMPLE, room / Math.max(1, samples))
  return {
    indexRoom: PREFIX_BYTES * (Math.floor(share / PREFIX_BYTES) - 1),
    used: sharedArray(Uint32Array, 1),
    starts: sharedArray(Uint32Array, Math.min(samples, Math.floor(room / 64))),
    bytes: sharedBytes(alignUp(room)),
  }
}

export function findIndex({ starts, bytes }: CropIndexes, sample: number): Uint8Array | undefined {
  const start = sample < starts.length ? Atomics.load(starts, sample) : 0
  if (start === 0) return undefined
  return bytes.subarray(start, start + new Uint32Array(bytes.buffer, start - PREFIX_BYTES, 1)[0])
}

export function keepIndex({ used, starts, bytes }: CropIndexes, sample: number, index: Uint8Array): void {
  const length = alignUp(PREFIX_BYTES + index.length)
  if (sample >= starts.length || Atomics.load(used, 0) + length > bytes.length) return
  const at = Atomics.add(used, 0, length)
  if (at + length > bytes.length) return
  new Uint32Array(bytes.buffer, at, 1)[0] = index.length
  copyBytes(bytes, at + PREFIX_BYTES, index)
  Atomics.store(starts, sample, at + PREFIX_BYTES)
}
