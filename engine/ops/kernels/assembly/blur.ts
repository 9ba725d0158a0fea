import { loadFour, rounded, storeFour } from './levels'
import { plus } from './products'
import { joined } from './sixteen'

/** Each of `count` floats becomes the weighted sum of `taps` floats that lie `stride` bytes apart. */
export function convolve(source: usize, count: usize, stride: usize, weights: usize, taps: usize, target: usize): void {
  for (let at: usize = 0; at < count * 4; at += 64) {
    let a = f32x4.splat(0)
    let b = a
    let c = a
    let d = a
    for (let tap = weights, from = source + at; tap < weights + taps * 4; tap += 4, from += stride) {
      const weight = v128.load32_splat(tap)
      a = plus(a, v128.load(from), weight)
      b = plus(b, v128.load(from, 16), weight)
      c = plus(c, v128.load(from, 32), weight)
      d = plus(d, v128.load(from, 48), weight)
    }
    v128.store(target + at, a)
    v128.store(target + at, b, 16)
    v128.store(target + at, c, 32)
    v128.store(target + at, d, 48)
  }
}

/** Rounds floats to uint8. */
export function roundLevels(source: usize, count: usize, target: usize): void {
  let at: usize = 0
  do {
    const from = source + at * 4
    const a = rounded(v128.load(from))
    const b = rounded(v128.load(from, 16))
    v128.store(target + at, joined(a, b, rounded(v128.load(from, 32)), rounded(v128.load(from, 48))))
  } while ((at += 16) < count)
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
