// Follows a stream's codes without decoding more than the DC values, each of which is stored as a change from the last.

import { FAST_BITS, FAST_SUMS, lookUp } from './huffman'

/** The last DC value of each component, as 16 bits. */
export const DC_VALUES: u32 = 0
/** For each block of a unit: its DC table, its AC table and its component, as 32 bits each. */
export const BLOCKS: u32 = 32
export const BLOCK_BYTES: u32 = 12
/** A block's 64 coefficients, as the entries of a table count them. The code for its end counts twice as many. */
const FULL: u32 = 64 << 8
/** The whole bytes among an entry's bits. */
const BYTES: u32 = 0xf8

function sumAt(table: u32, bits: u64): u32 {
  return load<u16>(table + 2 * <u32>(bits >> (64 - FAST_BITS)), FAST_SUMS)
}

/**
 * Passes `count` blocks, from the `first` of a unit that has `blocks`, and returns the bit at which they end. That is
 * 0 if no encoder could have written them, or they go on well past the stream's `bottom`.
 */
export function passBlocks(top: u32, bottom: u32, position: u32, first: u32, count: u32, blocks: u32): u32 {
  const last = BLOCKS + (blocks - 1) * BLOCK_BYTES
  let block = BLOCKS + first * BLOCK_BYTES
  let next = top - 8 - (position >> 3)
  // The sum of the block's entries so far, less the bytes by which `next` has moved.
  let passed = position & 7
  do {
    next -= (passed & BYTES) >> 3
    passed &= 7
    if (next + 32 < bottom) return 0
    let bits = load<u64>(next) << passed
    const dc = inline.always(lookUp(load<u32>(block), bits))
    const largest = (1 << (dc >> 8)) - 1
    const stored = (<i32>(bits >> (64 - (dc & 255)))) & largest
    const place = DC_VALUES + 2 * load<u32>(block, 8)
    const value = <i32>load<i16>(place) + stored - (largest & ((2 * stored - largest - 1) >> 31))
    // Within this range, the change between any two values can be written.
    if (!dc || <u32>(value + 1024) > 2047) return 0
    store<i16>(place, value)
    bits <<= dc
    passed += (dc & 255) + (1 << 8)

    const table = load<u32>(block, 4)
    while (true) {
      let entry = inline.always(sumAt(table, bits))
      passed += entry
      if (passed < FULL) {
        // Each look-up waits for the one before. New bits are loaded during the second, which does not need them.
        next -= (passed & BYTES) >> 3
        passed &= ~BYTES
        const fresh = load<u64>(next) << passed
        entry = inline.always(sumAt(table, bits << entry))
        passed += entry
        bits = fresh << entry
        if (passed < FULL) continue
      }
      if (!(passed & FULL)) break
      // A full block has no code for its end, so the sum may hold the next block's codes. Pass one code alone.
      passed -= entry
      next -= (passed & BYTES) >> 3
      passed &= ~BYTES
      bits = load<u64>(next) << passed
      entry = inline.always(lookUp(table, bits))
      if (!entry) return 0
      passed += entry
      bits <<= entry
      if (passed < FULL) continue
      if (passed >> 8 > 64 && passed < 2 * FULL) return 0
      break
    }
    block = block === last ? BLOCKS : block + BLOCK_BYTES
  } while (--count)
  return (top - 8 - next) * 8 + (passed & 255)
}
