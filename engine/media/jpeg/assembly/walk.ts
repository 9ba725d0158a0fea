// Follows a stream's codes without decoding more than the DC values, each of which is stored as a change from the last.

import { END_OF_BLOCK, FAST_BITS, FAST_SUMS, lookUp } from './huffman'

/** The last DC value of each component, as 16 bits. */
export const DC_VALUES: u32 = 0
/** For each block of a unit: its DC table, its AC table and its component, as 32 bits each. */
export const BLOCKS: u32 = 32
export const BLOCK_BYTES: u32 = 12

/**
 * Passes `count` blocks, from the `first` of a unit that has `blocks`, and returns the bit at which they end. That is
 * 0 if no encoder could have written them, or they go on well past the stream's `bottom`.
 */
export function passBlocks(top: u32, bottom: u32, position: u32, first: u32, count: u32, blocks: u32): u32 {
  const last = BLOCKS + (blocks - 1) * BLOCK_BYTES
  let block = BLOCKS + first * BLOCK_BYTES
  let next = top - 8 - (position >> 3)
  let bits = load<u64>(next) << (position & 7)
  let held = 56 - (position & 7)
  next -= 7
  for (; count > 0; count--, block = block === last ? BLOCKS : block + BLOCK_BYTES) {
    if (next + 32 < bottom) return 0
    bits |= load<u64>(next) >> held
    next -= (63 - held) >> 3
    held |= 56
    const dc = inline.always(lookUp(load<u32>(block), bits))
    const largest = (1 << (dc >> 8)) - 1
    const stored = (<i32>(bits >> (64 - (dc & 255)))) & largest
    const place = DC_VALUES + 2 * load<u32>(block, 8)
    const value = <i32>load<i16>(place) + stored - (largest & ((2 * stored - largest - 1) >> 31))
    // Within this range, the change between any two values can be written.
    if (!dc || <u32>(value + 1024) > 2047) return 0
    store<i16>(place, value)
    bits <<= dc
    held -= dc & 255

    const table = load<u32>(block, 4)
    let coefficient: u32 = 1
    do {
      let entry = <u32>load<u16>(table + 2 * <u32>(bits >> (64 - FAST_BITS)), FAST_SUMS)
      bits |= load<u64>(next) >> held
      next -= (63 - held) >> 3
      held |= 56
      // A full block has no code for its end, so a sum may hold the next block's codes.
      if ((coefficient + (entry >> 8)) & 64) {
        entry = inline.always(lookUp(table, bits))
        if (!entry) return 0
      }
      bits <<= entry
      held -= entry & 255
      coefficient += entry >> 8
    } while (coefficient < 64)
    if (coefficient > 64 && coefficient < END_OF_BLOCK) return 0
  }
  return (top - 8 - next) * 8 - held
}
