import { asBuffer, sharedArray, sharedBytes } from '../runtime/memory.js'

/** Many short strings, such as keys, held once in shared memory. */
export interface StringTable {
  bytes: Uint8Array
  /** String i lies from `offsets[i]` to `offsets[i + 1]`. */
  offsets: Uint32Array
}

const STRINGS_JOINED = 1024

export function packStrings(strings: readonly string[]): StringTable {
  const offsets = sharedArray(Uint32Array, strings.length + 1)
  // A call into Buffer costs more than the bytes of a short string.
  const parts: string[] = []
  for (let first = 0; first < strings.length; first += STRINGS_JOINED) {
    const own = strings.slice(first, first + STRINGS_JOINED)
    const joined = own.join('')
    const isAscii = Buffer.byteLength(joined) === joined.length
    own.forEach((text, at) => {
      offsets[first + at + 1] = offsets[first + at] + (isAscii ? text.length : Buffer.byteLength(text))
    })
    parts.push(...(isAscii ? [joined] : own))
  }
  const bytes = sharedBytes(offsets[strings.length])
  const buffer = asBuffer(bytes)
  parts.reduce((offset, part) => offset + buffer.write(part, offset), 0)
  return { bytes, offsets }
}

export function unpackStrings(table: StringTable): string[] {
  return Array.from({ length: table.offsets.length - 1 }, (_, at) => stringAt(table, at))
}

export function stringAt({ bytes, offsets }: StringTable, index: number): string {
  return asBuffer(bytes).toString('utf8', offsets[index], offsets[index + 1])
}
