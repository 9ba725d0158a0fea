// The first pass of a resize, along x. RGB goes in bands of four rows, which share each load of weights. Many more
// rows at once are more than the processor fetches ahead.

import { HALF, interleaveHigh, interleaveLow, toLevels } from './weighing'

/** Weighs the first two of the RGB pixels in `pixels`, and adds [r, g, b, 0]. */
function addTwoTaps(sum: v128, pixels: v128, weights: v128): v128 {
  const pair = i8x16.swizzle(pixels, i8x16(0, -1, 3, -1, 1, -1, 4, -1, 2, -1, 5, -1, -1, -1, -1, -1))
  return i32x4.add(sum, i32x4.dot_i16x8_s(pair, weights))
}

function addFourTaps(sum: v128, source: usize, first: v128, second: v128): v128 {
  const pixels = v128.load(source)
  const pair = i8x16.swizzle(pixels, i8x16(6, -1, 9, -1, 7, -1, 10, -1, 8, -1, 11, -1, -1, -1, -1, -1))
  return i32x4.add(inline.always(addTwoTaps(sum, pixels, first)), i32x4.dot_i16x8_s(pair, second))
}

/**
 * Fills `band` with a vector for each position: [r, g, b, 0] of each of four rows. `Taps` is as large as the weights
 * of a position, so that two and four taps are compiled without a loop, or is `v128` for any more.
 */
function filterBand<Taps>(
  source: usize,
  stride: usize,
  starts: usize,
  weights: usize,
  taps: usize,
  band: usize,
  end: usize,
): void {
  const half = i32x4.splat(HALF)
  do {
    let at = source + load<u32>(starts)
    let a = half
    let b = half
    let c = half
    let d = half
    if (sizeof<Taps>() >= 8) {
      const last = weights + 2 * (taps & ~3)
      do {
        const first = v128.load32_splat(weights)
        const second = v128.load32_splat(weights + 4)
        a = inline.always(addFourTaps(a, at, first, second))
        b = inline.always(addFourTaps(b, at + stride, first, second))
        c = inline.always(addFourTaps(c, at + 2 * stride, first, second))
        d = inline.always(addFourTaps(d, at + stride + 2 * stride, first, second))
        at += 12
        weights += 8
      } while (isVector<Taps>() && weights < last)
    }
    if (isVector<Taps>() ? taps & 2 : sizeof<Taps>() & 4) {
      const pair = v128.load32_splat(weights)
      a = inline.always(addTwoTaps(a, v128.load(at), pair))
      b = inline.always(addTwoTaps(b, v128.load(at + stride), pair))
      c = inline.always(addTwoTaps(c, v128.load(at + 2 * stride), pair))
      d = inline.always(addTwoTaps(d, v128.load(at + stride + 2 * stride), pair))
      weights += 4
    }
    v128.store(band, inline.always(toLevels(a, b, c, d)))
    starts += 4
    band += 16
  } while (band < end)
}

/** Writes eight positions of a row, from two vectors that each hold four of red, four of green and four of blue. */
function storeRow(target: usize, planeSize: usize, left: v128, right: v128): void {
  const redAndGreen = i32x4.shuffle(left, right, 0, 4, 1, 5)
  v128.store64_lane(target, redAndGreen, 0)
  v128.store64_lane(target + planeSize, redAndGreen, 1)
  v128.store64_lane(target + 2 * planeSize, i32x4.shuffle(left, right, 2, 6, 3, 7), 0)
}

function upperRow(a: v128, b: v128): v128 {
  return i16x8.shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11)
}

function lowerRow(a: v128, b: v128): v128 {
  return i16x8.shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15)
}

/** Each vector holds two positions of two rows. */
function storeTwoRows(target: usize, width: usize, planeSize: usize, a: v128, b: v128, c: v128, d: v128): void {
  inline.always(storeRow(target, planeSize, upperRow(a, b), upperRow(c, d)))
  inline.always(storeRow(target + width, planeSize, lowerRow(a, b), lowerRow(c, d)))
}

/** Sorts a band into four rows of each plane. */
function storeBand(band: usize, end: usize, target: usize, width: usize, planeSize: usize): void {
  do {
    const a = v128.load(band)
    const b = v128.load(band, 16)
    const c = v128.load(band, 32)
    const d = v128.load(band, 48)
    const e = v128.load(band, 64)
    const f = v128.load(band, 80)
    const g = v128.load(band, 96)
    const h = v128.load(band, 112)
    inline.always(
      storeTwoRows(
        target,
        width,
        planeSize,
        interleaveLow(a, b),
        interleaveLow(c, d),
        interleaveLow(e, f),
        interleaveLow(g, h),
      ),
    )
    inline.always(
      storeTwoRows(
        target + 2 * width,
        width,
        planeSize,
        interleaveHigh(a, b),
        interleaveHigh(c, d),
        interleaveHigh(e, f),
        interleaveHigh(g, h),
      ),
    )
    band += 128
    target += 8
  } while (band < end)
}

/**
 * Filters rows of interleaved RGB into three planes, and up to three rows more. `starts` holds byte offsets, `taps` is
 * even, and `width` a multiple of 8. `band` is room for 16 × `width` bytes.
 */
export function filterRgbRows(
  source: usize,
  stride: usize,
  rows: usize,
  starts: usize,
  weights: usize,
  taps: usize,
  target: usize,
  width: usize,
  planeSize: usize,
  band: usize,
): void {
  const end = band + 16 * width
  for (let row: usize = 0; row < rows; row += 4) {
    const top = source + row * stride
    if (taps === 2) filterBand<u32>(top, stride, starts, weights, taps, band, end)
    else if (taps === 4) filterBand<u64>(top, stride, starts, weights, taps, band, end)
    else filterBand<v128>(top, stride, starts, weights, taps, band, end)
    storeBand(band, end, target + row * width, width, planeSize)
  }
}

/** Filters the rows of one plane. `taps` is even, and `width` a multiple of 4. */
export function filterPlaneRows(
  source: usize,
  sourceStride: usize,
  rows: usize,
  starts: usize,
  weights: usize,
  taps: usize,
  target: usize,
  width: usize,
): void {
  const step = taps * 2
  for (let y: usize = 0; y < rows; y++) {
    for (let x: usize = 0; x < width; x += 4) {
      let sum = i32x4.splat(HALF)
      for (let tap: usize = 0; tap < taps; tap += 2) {
        const row = source + y * sourceStride + tap
        const own = weights + x * step + tap * 2
        let pairs = v128.load16_splat(row + load<u32>(starts + x * 4))
        pairs = v128.load16_lane(row + load<u32>(starts + x * 4, 4), pairs, 1)
        pairs = v128.load16_lane(row + load<u32>(starts + x * 4, 8), pairs, 2)
        pairs = v128.load16_lane(row + load<u32>(starts + x * 4, 12), pairs, 3)
        let factors = v128.load32_zero(own)
        factors = v128.load32_lane(own + step, factors, 1)
        factors = v128.load32_lane(own + 2 * step, factors, 2)
        factors = v128.load32_lane(own + 3 * step, factors, 3)
        sum = i32x4.add(sum, i32x4.dot_i16x8_s(i16x8.extend_low_i8x16_u(pairs), factors))
      }
      v128.store32_lane(target + y * width + x, inline.always(toLevels(sum, sum, sum, sum)), 0)
    }
  }
}
