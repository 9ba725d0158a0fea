import { copyBytes } from '../../runtime/memory.js'
import { kernel, kernelInput } from './memory.js'

/** Several times as fast as zlib's CRC. Bytes that lie elsewhere take the place of the kernel's input. */
export function checksum(bytes: Uint8Array, seed: number): number {
  const inPlace = bytes.buffer === kernel().memory.buffer
  if (!inPlace) copyBytes(kernelInput(bytes.length), 0, bytes)
  return kernel().checksum(inPlace ? bytes.byteOffset : 0, bytes.length, seed) >>> 0
}
