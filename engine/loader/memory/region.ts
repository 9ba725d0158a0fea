import { copyBytes } from '../../runtime/memory.js'
import { readRing, writeRing, type Extent } from '../../runtime/ring-file.js'

/** Room that every thread can write to: shared memory, or an extent of a ring file. */
export type Region = Uint8Array | (Extent & { fd: number })

export function writeRegion(region: Region, offset: number, bytes: Uint8Array): void {
  if (region instanceof Uint8Array) copyBytes(region, offset, bytes)
  else writeRing(region.fd, region.offset + offset, bytes)
}

/** A view of shared memory, or a copy from a file. */
export function readRegion(region: Region, offset: number, byteLength: number): Uint8Array {
  if (region instanceof Uint8Array) return region.subarray(offset, offset + byteLength)
  const bytes = new Uint8Array(byteLength)
  readRing(region.fd, region.offset + offset, bytes)
  return bytes
}
