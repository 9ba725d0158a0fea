// AssemblyScript, compiled to WebAssembly SIMD. The caller lays out the memory, and leaves slack after each area:
// rows are read and written in whole vectors. Weights are 14-bit fixed point (see taps.ts).

export { convolve, roundLevels, smooth } from './blur'
export { checksum } from './checksum'
export { blend, countLevels, lookUp, luma, sumLevels } from './colour'
export { fourierPass } from './fourier'
export { turnHue } from './hue'
export { mix } from './mix'
export { polyphase, scaledLog } from './sound'
export { pairedPowers, powers, sumBands, windowColumns } from './spectrum'
export { warp } from './warp'

const BITS = 14
const HALF = 1 << (BITS - 1)

/** Rounds four vectors of sums to sixteen levels. */
function toLevels(a: v128, b: v128, c: v128, d: v128): v128 {
  return i8x16.narrow_i16x8_u(
    i16x8.narrow_i32x4_s(i32x4.shr_s(a, BITS), i32x4.shr_s(b, BITS)),
    i16x8.narrow_i32x4_s(i32x4.shr_s(c, BITS), i32x4.shr_s(d, BITS)),
  )
}

/** Weighs the first two of the RGB pixels in `pixels`, giving [r, g, b, 0]. */
function firstPair(pixels: v128, weights: v128): v128 {
  return i32x4.dot_i16x8_s(
    i8x16.swizzle(pixels, i8x16(0, -1, 3, -1, 1, -1, 4, -1, 2, -1, 5, -1, -1, -1, -1, -1)),
    weights,
  )
}

function secondPair(pixels: v128, weights: v128): v128 {
  return i32x4.dot_i16x8_s(
    i8x16.swizzle(pixels, i8x16(6, -1, 9, -1, 7, -1, 10, -1, 8, -1, 11, -1, -1, -1, -1, -1)),
    weights,
  )
}

function addFourTaps(sum: v128, source: usize, weights: usize): v128 {
  const pixels = v128.load(source)
  const first = inline.always(firstPair(pixels, v128.load32_splat(weights)))
  return i32x4.add(i32x4.add(sum, first), inline.always(secondPair(pixels, v128.load32_splat(weights, 4))))
}

function storePlanes(target: usize, planeSize: usize, a: v128, b: v128, c: v128, d: v128): void {
  const levels = inline.always(toLevels(a, b, c, d))
  const planar = i8x16.swizzle(levels, i8x16(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, -1, -1, -1, -1))
  v128.store32_lane(target, planar, 0)
  v128.store32_lane(target + planeSize, planar, 1)
  v128.store32_lane(target + 2 * planeSize, planar, 2)
}

/**
 * Filters rows of interleaved RGB along x, into three planes. `starts` holds byte offsets. `taps` is 2 or a multiple
 * of 4, and `width` a multiple of 4. Rows go in bands, so that a column's taps are loaded once and stay in cache.
 */
export function filterRgbRows(
  source: usize,
  sourceStride: usize,
  rows: usize,
  starts: usize,
  weights: usize,
  taps: usize,
  target: usize,
  width: usize,
  planeSize: usize,
): void {
  const half = i32x4.splat(HALF)
  const step = taps * 2
  for (let band: usize = 0; band < rows; band += 16) {
    const bandRows = min<usize>(16, rows - band)
    for (let x: usize = 0; x < width; x += 4) {
      const startA = load<u32>(starts + x * 4)
      const startB = load<u32>(starts + x * 4, 4)
      const startC = load<u32>(starts + x * 4, 8)
      const startD = load<u32>(starts + x * 4, 12)
      const own = weights + x * step
      let row = source + band * sourceStride
      let out = target + band * width + x
      const end = out + bandRows * width
      if (taps === 2) {
        const a = v128.load32_splat(own)
        const b = v128.load32_splat(own, 4)
        const c = v128.load32_splat(own, 8)
        const d = v128.load32_splat(own, 12)
        for (; out < end; out += width, row += sourceStride) {
          inline.always(
            storePlanes(
              out,
              planeSize,
              i32x4.add(half, inline.always(firstPair(v128.load(row + startA), a))),
              i32x4.add(half, inline.always(firstPair(v128.load(row + startB), b))),
              i32x4.add(half, inline.always(firstPair(v128.load(row + startC), c))),
              i32x4.add(half, inline.always(firstPair(v128.load(row + startD), d))),
            ),
          )
        }
      } else if (taps === 4) {
        for (; out < end; out += width, row += sourceStride) {
          inline.always(
            storePlanes(
              out,
              planeSize,
              inline.always(addFourTaps(half, row + startA, own)),
              inline.always(addFourTaps(half, row + startB, own + 8)),
              inline.always(addFourTaps(half, row + startC, own + 16)),
              inline.always(addFourTaps(half, row + startD, own + 24)),
            ),
          )
        }
      } else {
        for (; out < end; out += width, row += sourceStride) {
          let a = half
          let b = half
          let c = half
          let d = half
          for (let at = row, weight = own; weight < own + step; at += 12, weight += 8) {
            a = inline.always(addFourTaps(a, at + startA, weight))
            b = inline.always(addFourTaps(b, at + startB, weight + step))
            c = inline.always(addFourTaps(c, at + startC, weight + 2 * step))
            d = inline.always(addFourTaps(d, at + startD, weight + 3 * step))
          }
          inline.always(storePlanes(out, planeSize, a, b, c, d))
        }
      }
    }
  }
}

/** Filters the rows of one plane along x. `taps` is even, and `width` a multiple of 4. */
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

/** Filters one plane along y, into rows of exactly `width`. `starts` holds byte offsets, and `taps` is even. */
export function filterColumns(
  source: usize,
  sourceStride: usize,
  starts: usize,
  weights: usize,
  taps: usize,
  target: usize,
  width: usize,
  height: usize,
): void {
  const half = i32x4.splat(HALF)
  const zero = i32x4.splat(0)
  for (let y: usize = 0; y < height; y++) {
    const top = source + load<u32>(starts + y * 4)
    const own = weights + y * taps * 2
    for (let x: usize = 0; x < width; x += 16) {
      let a = half
      let b = half
      let c = half
      let d = half
      for (let at = top + x, weight = own; weight < own + taps * 2; at += 2 * sourceStride, weight += 4) {
        const upper = v128.load(at)
        const lower = v128.load(at + sourceStride)
        const factors = v128.load32_splat(weight)
        const left = inline.always(interleaveLow(upper, lower))
        const right = inline.always(interleaveHigh(upper, lower))
        a = i32x4.add(a, i32x4.dot_i16x8_s(inline.always(interleaveLow(left, zero)), factors))
        b = i32x4.add(b, i32x4.dot_i16x8_s(inline.always(interleaveHigh(left, zero)), factors))
        c = i32x4.add(c, i32x4.dot_i16x8_s(inline.always(interleaveLow(right, zero)), factors))
        d = i32x4.add(d, i32x4.dot_i16x8_s(inline.always(interleaveHigh(right, zero)), factors))
      }
      v128.store(target + y * width + x, inline.always(toLevels(a, b, c, d)))
    }
  }
}

function interleaveLow(a: v128, b: v128): v128 {
  return i8x16.shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)
}

function interleaveHigh(a: v128, b: v128): v128 {
  return i8x16.shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31)
}

function storeScaled(target: usize, levels: v128, scale: v128, bias: v128): void {
  v128.store(target, f32x4.add(f32x4.mul(f32x4.convert_i32x4_s(levels), scale), bias))
}

/** Writes `level × scale + bias` as float32. */
export function scaleLevels(source: usize, count: usize, target: usize, scale: f32, bias: f32): void {
  const scales = f32x4.splat(scale)
  const biases = f32x4.splat(bias)
  for (let at: usize = 0; at < count; at += 16) {
    const left = v128.load8x8_u(source + at)
    const right = v128.load8x8_u(source + at, 8)
    const out = target + at * 4
    inline.always(storeScaled(out, i32x4.extend_low_i16x8_u(left), scales, biases))
    inline.always(storeScaled(out + 16, i32x4.extend_high_i16x8_u(left), scales, biases))
    inline.always(storeScaled(out + 32, i32x4.extend_low_i16x8_u(right), scales, biases))
    inline.always(storeScaled(out + 48, i32x4.extend_high_i16x8_u(right), scales, biases))
  }
}
