// What the two passes of a resize share. Weights are 14-bit fixed point (see taps.ts).

import { joined } from './sixteen'

export const BITS = 14
/** Sums start from this, so that they round to the nearest level. */
export const HALF = 1 << (BITS - 1)

/** Turns four vectors of sums into sixteen levels. */
export function toLevels(a: v128, b: v128, c: v128, d: v128): v128 {
  return inline.always(joined(i32x4.shr_s(a, BITS), i32x4.shr_s(b, BITS), i32x4.shr_s(c, BITS), i32x4.shr_s(d, BITS)))
}

export function interleaveLow(a: v128, b: v128): v128 {
  return i8x16.shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)
}

export function interleaveHigh(a: v128, b: v128): v128 {
  return i8x16.shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31)
}
