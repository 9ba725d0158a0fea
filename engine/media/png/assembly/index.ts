// AssemblyScript. Undoes PNG's row filters, a pixel at a time in 16-bit lanes. Each lane depends only on itself, so
// those past a pixel's end may hold anything, and the next pixel is written over them.

const NONE = 0
const SUB = 1
const UP = 2
const AVERAGE = 3
const PAETH = 4

function storePixel(at: usize, lanes: v128): void {
  v128.store64_lane(at, i8x16.narrow_i16x8_u(lanes, lanes), 0)
}

/** Whichever of the three is nearest to `left + above - corner`, with few steps that must wait for `left`. */
function nearest(left: v128, above: v128, corner: v128): v128 {
  const threshold = i16x8.sub(i16x8.sub(i16x8.add(corner, i16x8.shl(corner, 1)), above), left)
  const low = i16x8.min_s(left, above)
  const high = i16x8.max_s(left, above)
  const other = v128.bitselect(corner, low, i16x8.gt_s(high, threshold))
  return v128.bitselect(other, high, i16x8.gt_s(threshold, low))
}

/**
 * Of each pixel's `step` bytes it keeps the first `kept`. The row above the first lies before `target`. It reads and
 * writes up to 8 bytes past the ends. False if a row names a filter that does not exist.
 */
export function unfilter(source: usize, step: usize, target: usize, kept: usize, width: usize, rows: usize): bool {
  const rowBytes = width * kept
  for (; rows > 0; rows--) {
    const filter: i32 = load<u8>(source++)
    const end = target + rowBytes
    let left = i16x8.splat(0)
    let corner = left
    if (filter === NONE) {
      for (; target < end; source += step, target += kept) store<u64>(target, load<u64>(source))
    } else if (filter === SUB) {
      for (; target < end; source += step, target += kept) {
        left = i8x16.add(v128.load64_zero(source), left)
        v128.store64_lane(target, left, 0)
      }
    } else if (filter === UP) {
      for (; target < end; source += step, target += kept)
        v128.store64_lane(target, i8x16.add(v128.load64_zero(source), v128.load64_zero(target - rowBytes)), 0)
    } else if (filter === AVERAGE) {
      for (; target < end; source += step, target += kept) {
        left = i8x16.add(v128.load8x8_u(source), i16x8.shr_u(i16x8.add(left, v128.load8x8_u(target - rowBytes)), 1))
        storePixel(target, left)
      }
    } else if (filter === PAETH) {
      for (; target < end; source += step, target += kept) {
        const above = v128.load8x8_u(target - rowBytes)
        left = i8x16.add(v128.load8x8_u(source), nearest(left, above, corner))
        corner = above
        storePixel(target, left)
      }
    } else return false
  }
  return true
}
