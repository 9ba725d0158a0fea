import { loadFour, rounded, storeFour } from './levels'

/** Each of `count` floats becomes the weighted sum of `taps` floats that lie `stride` bytes apart. */
export function convolve(source: usize, count: usize, stride: usize, weights: usize, taps: usize, target: usize): void {
  for (let at: usize = 0; at < count * 4; at += 32) {
    let first = f32x4.splat(0)
    let second = first
    for (let tap: usize = 0, from = source + at; tap < taps; tap++, from += stride) {
      const weight = v128.load32_splat(weights + tap * 4)
      first = f32x4.add(first, f32x4.mul(v128.load(from), weight))
      second = f32x4.add(second, f32x4.mul(v128.load(from, 16), weight))
    }
    v128.store(target + at, first)
    v128.store(target + at, second, 16)
  }
}

/** Rounds floats to uint8. */
export function roundLevels(source: usize, count: usize, target: usize): void {
  for (let at: usize = 0; at < count; at += 4) {
    inline.always(storeFour<u8>(target + at, inline.always(rounded(v128.load(source + at * 4))), 4))
  }
}

function threeAcross(at: usize): v128 {
  const sides = i32x4.add(inline.always(loadFour<u8>(at - 1)), inline.always(loadFour<u8>(at + 1)))
  return i32x4.add(sides, inline.always(loadFour<u8>(at)))
}

/** Pillow's SMOOTH filter on a uint8 plane: a pixel counts five times, and each of its neighbours once. Edges stay. */
export function smooth(plane: usize, width: usize, height: usize, target: usize): void {
  memory.copy(target, plane, width * height)
  for (let y: usize = 1; y + 1 < height; y++) {
    for (let x: usize = 1; x + 1 < width; x += 4) {
      const at = plane + y * width + x
      let sum = i32x4.add(i32x4.splat(6), i32x4.shl(inline.always(loadFour<u8>(at)), 2))
      for (let row = at - width; row <= at + width; row += width) sum = i32x4.add(sum, inline.always(threeAcross(row)))
      // Divides by 13, exactly for sums of this size.
      const levels = i32x4.shr_u(i32x4.mul(sum, i32x4.splat(5042)), 16)
      inline.always(storeFour<u8>(target + y * width + x, levels, width - 1 - x))
    }
  }
}
