import { readAt, writeAt } from '../../runtime/addresses.js'
import { copyBytes } from '../../runtime/memory.js'
import { readRing, writeRing, type RingRegion } from '../../runtime/ring-file.js'

/** Plain memory of the thread that owns the loader. */
export interface Addressed {
  address: number
  byteLength: number
}

/** Room that every thread can write to: shared memory, an extent of a ring file, or memory known by its address. */
export type Region = Uint8Array | RingRegion | Addressed

function addressIn(region: RingRegion | Addressed, offset: number, length: number): number {
  if (offset >= 0 && offset + length <= region.byteLength)
    return ('fd' in region ? region.mappedAt! : region.address) + offset
  throw new RangeError(`${length} bytes at ${offset} lie outside a region of ${region.byteLength}.`)
}

export function writeRegion(region: Region, offset: number, bytes: Uint8Array): void {
  if (region instanceof Uint8Array) copyBytes(region, offset, bytes)
  else if ('fd' in region && !region.mappedAt) writeRing(region.fd, region.offset + offset, bytes)
  else writeAt(addressIn(region, offset, bytes.length), bytes)
}

export function copyFromRegion(region: Region, offset: number, into: Uint8Array): void {
  if (region instanceof Uint8Array) copyBytes(into, 0, region.subarray(offset, offset + into.length))
  else if ('fd' in region && !region.mappedAt) readRing(region.fd, region.offset + offset, into)
  else readAt(addressIn(region, offset, into.length), into)
}

/** A view of shared memory, or else a copy. */
export function readRegion(region: Region, offset: number, byteLength: number): Uint8Array {
  if (region instanceof Uint8Array) return region.subarray(offset, offset + byteLength)
  const bytes = new Uint8Array(byteLength)
  copyFromRegion(region, offset, bytes)
  return bytes
}
