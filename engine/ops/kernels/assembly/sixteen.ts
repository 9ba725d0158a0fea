// Sixteen uint8 levels at a time. Loops over them are `do … while`: V8 moves constants only out of those, and
// otherwise builds each anew in every turn.

/** Clips four quarters of integers to levels. */
export function joined(a: v128, b: v128, c: v128, d: v128): v128 {
  return i8x16.narrow_i16x8_u(i16x8.narrow_i32x4_s(a, b), i16x8.narrow_i32x4_s(c, d))
}

/** Changes no more than the `left` that there is room for. */
export function storeSixteen(at: usize, levels: v128, left: usize): void {
  if (left >= 16) return v128.store(at, levels)
  const within = i8x16.lt_s(i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), i8x16.splat(<i8>left))
  v128.store(at, v128.bitselect(levels, v128.load(at), within))
}
