// Four uint8 or uint16 levels at a time, as 32-bit lanes.

export function loadFour<T>(at: usize): v128 {
  return sizeof<T>() === 1
    ? i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(v128.load32_zero(at)))
    : v128.load16x4_u(at)
}

/** Clips them, and writes no more than the `left` that there is room for. */
export function storeFour<T>(at: usize, levels: v128, left: usize): void {
  const signed = i16x8.narrow_i32x4_s(levels, levels)
  const packed = sizeof<T>() === 1 ? i8x16.narrow_i16x8_u(signed, signed) : i16x8.narrow_i32x4_u(levels, levels)
  if (left < 4) {
    let bits = i64x2.extract_lane(packed, 0)
    for (let item: usize = 0; item < left; item++, bits >>= 8 * sizeof<T>()) store<T>(at + item * sizeof<T>(), bits)
  } else if (sizeof<T>() === 1) v128.store32_lane(at, packed, 0)
  else v128.store64_lane(at, packed, 0)
}

/** Rounds floats from 0 to 2²³ to the nearest integer, and ties to the even one. */
export function rounded(values: v128): v128 {
  const magic = f32x4.splat(8388608)
  return i32x4.sub(f32x4.add(values, magic), magic)
}
