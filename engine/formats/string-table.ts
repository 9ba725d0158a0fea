import { asBuffer, sharedArray, sharedBytes } from '../runtime/memory.js'

/** Many short strings, such as keys, held once in shared memory. */
export interface StringTable {
  bytes: Uint8Array
  /** String i lies from `offsets[i]` to `offsets[i + 1]`. */
  offsets: Uint32Array
}

export function packStrings(strings: readonly string[]): StringTable {
  const offsets = sharedArray(Uint32Array, strings.length + 1)
  strings.forEach((text, at) => (offsets[at + 1] = offsets[at] + Buffer.byteLength(text)))
  const bytes = sharedBytes(offsets[strings.length])
  const buffer = asBuffer(bytes)
  strings.forEach((text, at) => buffer.write(text, offsets[at]))
  return { bytes, offsets }
}

export function stringAt({ bytes, offsets }: StringTable, index: number): string {
  return asBuffer(bytes).toString('utf8', offsets[index], offsets[index + 1])
}
