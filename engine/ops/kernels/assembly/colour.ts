// Pillow's arithmetic, with its mix of floats and doubles, so that the levels are the same. Planes lie back to back.
import { loadFour, storeFour } from './levels'

function lumaAs<T>(planes: usize, area: usize, target: usize): void {
  const size = area * sizeof<T>()
  for (let at: usize = 0; at < size; at += 4 * sizeof<T>()) {
    const red = i32x4.mul(inline.always(loadFour<T>(planes + at)), i32x4.splat(19595))
    const green = i32x4.mul(inline.always(loadFour<T>(planes + size + at)), i32x4.splat(38470))
    const blue = i32x4.mul(inline.always(loadFour<T>(planes + 2 * size + at)), i32x4.splat(7471))
    const sum = i32x4.add(i32x4.add(red, green), i32x4.add(blue, i32x4.splat(0x8000)))
    inline.always(storeFour<T>(target + at, i32x4.shr_u(sum, 16), 4))
  }
}

/** ITU-R 601 luma of three planes. */
export function luma(planes: usize, area: usize, itemSize: usize, target: usize): void {
  if (itemSize === 1) lumaAs<u8>(planes, area, target)
  else lumaAs<u16>(planes, area, target)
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

/** Moves a plane away from `base` by `factor`: 0 gives the base, and 1 changes nothing. */
export function blend(plane: usize, area: usize, itemSize: usize, base: usize, factor: f32): void {
  if (itemSize === 1) blendAs<u8>(plane, area, base, factor)
  else blendAs<u16>(plane, area, base, factor)
}

export function sumLevels(plane: usize, area: usize, itemSize: usize): f64 {
  let sum: u64 = 0
  if (itemSize === 1) for (let at: usize = 0; at < area; at++) sum += load<u8>(plane + at)
  else for (let at: usize = 0; at < area; at++) sum += load<u16>(plane + at * 2)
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
