export function allocateSamples(count: number, bitDepth: number): Uint8Array | Uint16Array {
  return bitDepth > 8 ? new Uint16Array(count) : new Uint8Array(count)
}

/** Fills `target` from a row of samples of 1, 2, 4, 8 or 16 bits. */
export function unpackRow(
  row: Uint8Array,
  bitDepth: number,
  target: Uint8Array | Uint16Array,
  littleEndian = false,
): void {
  const count = target.length
  if (bitDepth === 8) {
    target.set(row.subarray(0, count))
  } else if (bitDepth === 16) {
    const high = littleEndian ? 1 : 0
    for (let at = 0; at < count; at++) target[at] = (row[2 * at + high] << 8) | row[2 * at + 1 - high]
  } else {
    const mask = (1 << bitDepth) - 1
    for (let at = 0, bit = 0; at < count; at++, bit += bitDepth) {
      target[at] = (row[bit >>> 3] >> (8 - bitDepth - (bit & 7))) & mask
    }
  }
}
