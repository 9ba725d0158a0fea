// Pillow's arithmetic, with its mix of floats and doubles, so that the levels are the same. Planes lie back to back.
import { loadFour, storeFour } from './levels'
import { storeSixteen } from './sixteen'

function deepLuma(planes: usize, size: usize, target: usize): void {
  for (let at: usize = 0; at < size; at += 8) {
    const red = i32x4.mul(loadFour<u16>(planes + at), i32x4.splat(19595))
    const green = i32x4.mul(loadFour<u16>(planes + size + at), i32x4.splat(38470))
    const blue = i32x4.mul(loadFour<u16>(planes + 2 * size + at), i32x4.splat(7471))
    const sum = i32x4.add(i32x4.add(red, green), i32x4.add(blue, i32x4.splat(0x8000)))
    storeFour<u16>(target + at, i32x4.shr_u(sum, 16), 4)
  }
}

function zipLow(a: v128, b: v128): v128 {
  return i16x8.shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11)
}

function zipHigh(a: v128, b: v128): v128 {
  return i16x8.shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15)
}

/** What four pairs of red − green and blue − green add to green. The three weights come to 65,536. */
function tint(pairs: v128): v128 {
  return i32x4.shr_s(i32x4.add(i32x4.dot_i16x8_s(pairs, i32x4.splat(19595 + (7471 << 16))), i32x4.splat(0x8000)), 16)
}

/** ITU-R 601 luma of three planes. */
export function luma(planes: usize, area: usize, itemSize: usize, target: usize): void {
  if (itemSize === 2) return deepLuma(planes, 2 * area, target)
  let at: usize = 0
  do {
    const green = v128.load8x8_u(planes + area + at)
    const red = i16x8.sub(v128.load8x8_u(planes + at), green)
    const blue = i16x8.sub(v128.load8x8_u(planes + 2 * area + at), green)
    const first = tint(zipLow(red, blue))
    const second = tint(zipHigh(red, blue))
    const levels = i16x8.add(green, i16x8.narrow_i32x4_s(first, second))
    v128.store64_lane(target + at, i8x16.narrow_i16x8_u(levels, levels), 0)
  } while ((at += 8) < area)
}

function blendAs<T>(plane: usize, area: usize, base: usize, factor: f32): void {
  const factors = f32x4.splat(factor)
  for (let item: usize = 0; item < area; item += 4) {
    const at = item * sizeof<T>()
    const from = f32x4.convert_i32x4_s(inline.always(loadFour<T>(base + at)))
    const away = f32x4.sub(f32x4.convert_i32x4_s(inline.always(loadFour<T>(plane + at))), from)
    const levels = i32x4.trunc_sat_f32x4_s(f32x4.add(from, f32x4.mul(factors, away)))
    inline.always(storeFour<T>(plane + at, levels, area - item))
  }
}

const POINT = 22

/**
 * Whether every difference of levels, times this fixed-point gain, stays 2⁻¹⁴ away from a whole number. Rounding the
 * gain moves a product by under 2⁻¹⁵, and so do Pillow's floats, so both then have the same whole part.
 */
function hasNoTies(gain: i32): bool {
  for (let away = 1; away < 256; away++) if (((away * gain + 256) & ((1 << POINT) - 1)) <= 512) return false
  return true
}

/** `gains` holds the gain in two parts, for 128 times the difference and for the difference. */
function gained(levels: v128, base: v128, gains: v128): v128 {
  const away = i16x8.sub(levels, base)
  const far = i16x8.shl(away, 7)
  const first = i32x4.shr_s(i32x4.dot_i16x8_s(zipLow(far, away), gains), POINT)
  const second = i32x4.shr_s(i32x4.dot_i16x8_s(zipHigh(far, away), gains), POINT)
  return i16x8.add(levels, i16x8.narrow_i32x4_s(first, second))
}

/** Moves a plane away from `base` by `factor`: 0 gives the base, and 1 changes nothing. */
export function blend(plane: usize, area: usize, itemSize: usize, base: usize, factor: f32): void {
  if (itemSize === 2) return blendAs<u16>(plane, area, base, factor)
  // Integers take a third of the time, and suit 49 in 50 of the factors that are drawn.
  const gain = <i32>nearest((<f64>factor - 1) * <f64>(1 << POINT))
  if (!(factor > 0 && factor < 2 && hasNoTies(gain))) return blendAs<u8>(plane, area, base, factor)
  const gains = i32x4.splat(((gain >> 7) & 0xffff) | ((gain & 127) << 16))
  let at: usize = 0
  do {
    const first = gained(v128.load8x8_u(plane + at), v128.load8x8_u(base + at), gains)
    const second = gained(v128.load8x8_u(plane + at, 8), v128.load8x8_u(base + at, 8), gains)
    storeSixteen(plane + at, i8x16.narrow_i16x8_u(first, second), area - at)
  } while ((at += 16) < area)
}

export function sumLevels(plane: usize, area: usize, itemSize: usize): f64 {
  let sums = i64x2.splat(0)
  let at: usize = 0
  for (; itemSize === 1 && at + 16 <= area; at += 16) {
    const fours = i32x4.extadd_pairwise_i16x8_s(i16x8.extadd_pairwise_i8x16_u(v128.load(plane + at)))
    sums = i64x2.add(sums, i64x2.add(i64x2.extend_low_i32x4_u(fours), i64x2.extend_high_i32x4_u(fours)))
  }
  let sum = i64x2.extract_lane(sums, 0) + i64x2.extract_lane(sums, 1)
  for (; at < area; at++) sum += itemSize === 1 ? <i64>load<u8>(plane + at) : <i64>load<u16>(plane + at * 2)
  return <f64>sum
}

/** Writes how many times each of the 256 levels occurs, as uint32. */
export function countLevels(plane: usize, area: usize, counts: usize): void {
  memory.fill(counts, 0, 1024)
  for (let at = plane; at < plane + area; at++) {
    const count = counts + <usize>load<u8>(at) * 4
    store<u32>(count, load<u32>(count) + 1)
  }
}

/** Replaces each level by its entry in a table of 256. */
export function lookUp(plane: usize, area: usize, table: usize): void {
  for (let at = plane; at < plane + area; at++) store<u8>(at, load<u8>(table + <usize>load<u8>(at)))
}
