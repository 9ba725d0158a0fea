import { alignUp, copyBytes, memoryLimit, sharedArray, sharedBytes } from '../../runtime/memory.js'

const MEMORY_SHARE = 1 / 32
const MOST_BYTES = 2 ** 30
/** Enough for a photo of 12 megapixels. Memory that is never written is never taken. */
const BYTES_A_SAMPLE = 2 ** 15
/** The file's checksum, and the index's length. */
const PREFIX_BYTES = 8

/** The indexes of one field's JPEGs, for all workers. The first that fit stay, so readers need no lock. */
export interface CropIndexes {
  used: Uint32Array
  /** For each sample, where its index starts, or 0. */
  starts: Uint32Array
  bytes: Uint8Array
}

export function createCropIndexes(samples: number, fields = 1): CropIndexes {
  const room = Math.min(samples * BYTES_A_SAMPLE, Math.min(MOST_BYTES, memoryLimit() * MEMORY_SHARE) / fields)
  return {
    used: sharedArray(Uint32Array, 1),
    starts: sharedArray(Uint32Array, Math.min(samples, Math.floor(room / 64))),
    bytes: sharedBytes(alignUp(room)),
  }
}

export function findIndex({ starts, bytes }: CropIndexes, sample: number, checksum: number): Uint8Array | undefined {
  const start = sample < starts.length ? Atomics.load(starts, sample) : 0
  if (start === 0) return undefined
  const prefix = new Uint32Array(bytes.buffer, start - PREFIX_BYTES, 2)
  return prefix[0] === checksum ? bytes.subarray(start, start + prefix[1]) : undefined
}

export function keepIndex(
  { used, starts, bytes }: CropIndexes,
  sample: number,
  checksum: number,
  index: Uint8Array,
): void {
  const length = alignUp(PREFIX_BYTES + index.length)
  if (sample >= starts.length || Atomics.load(used, 0) + length > bytes.length) return
  const at = Atomics.add(used, 0, length)
  if (at + length > bytes.length) return
  new Uint32Array(bytes.buffer, at, 2).set([checksum, index.length])
  copyBytes(bytes, at + PREFIX_BYTES, index)
  Atomics.store(starts, sample, at + PREFIX_BYTES)
}
