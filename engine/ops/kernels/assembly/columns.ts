// The second pass of a resize, along y, and normalising.

import { BITS, HALF, interleaveHigh, interleaveLow, toLevels } from './weighing'

function storeScaled(target: usize, levels: v128, scale: v128, bias: v128): void {
  v128.store(target, f32x4.add(f32x4.mul(f32x4.convert_i32x4_s(levels), scale), bias))
}

function toLevel(sums: v128): v128 {
  return i32x4.min_s(i32x4.max_s(i32x4.shr_s(sums, BITS), i32x4.splat(0)), i32x4.splat(255))
}

/** Filters one plane, into rows of exactly `width`. `starts` holds byte offsets, and `taps` is even. */
function filter<Output>(
  source: usize,
  stride: usize,
  starts: usize,
  weights: usize,
  taps: usize,
  target: usize,
  width: usize,
  height: usize,
  scale: v128,
  bias: v128,
): void {
  const half = i32x4.splat(HALF)
  const zero = i32x4.splat(0)
  for (let y: usize = 0; y < height; y++, weights += 2 * taps) {
    let top = source + load<u32>(starts + y * 4)
    let out = target + y * width * sizeof<Output>()
    const end = top + width
    // Most rows draw on fewer than `taps`.
    let last = weights + 2 * taps - 4
    while (last > weights && !load<u32>(last)) last -= 4
    do {
      let a = half
      let b = half
      let c = half
      let d = half
      let at = top
      let weight = weights
      do {
        const upper = v128.load(at)
        const lower = v128.load(at + stride)
        const factors = v128.load32_splat(weight)
        const left = interleaveLow(upper, lower)
        const right = interleaveHigh(upper, lower)
        a = i32x4.add(a, i32x4.dot_i16x8_s(interleaveLow(left, zero), factors))
        b = i32x4.add(b, i32x4.dot_i16x8_s(interleaveHigh(left, zero), factors))
        c = i32x4.add(c, i32x4.dot_i16x8_s(interleaveLow(right, zero), factors))
        d = i32x4.add(d, i32x4.dot_i16x8_s(interleaveHigh(right, zero), factors))
        at += 2 * stride
        weight += 4
      } while (weight <= last)
      if (isFloat<Output>()) {
        inline.always(storeScaled(out, inline.always(toLevel(a)), scale, bias))
        inline.always(storeScaled(out + 16, inline.always(toLevel(b)), scale, bias))
        inline.always(storeScaled(out + 32, inline.always(toLevel(c)), scale, bias))
        inline.always(storeScaled(out + 48, inline.always(toLevel(d)), scale, bias))
      } else v128.store(out, inline.always(toLevels(a, b, c, d)))
      out += 16 * sizeof<Output>()
      top += 16
    } while (top < end)
  }
}

export function filterColumns(
  source: usize,
  stride: usize,
  starts: usize,
  weights: usize,
  taps: usize,
  target: usize,
  width: usize,
  height: usize,
): void {
  filter<u8>(source, stride, starts, weights, taps, target, width, height, f32x4.splat(1), f32x4.splat(0))
}

/** `filterColumns` and `scaleLevels` in one pass. */
export function filterColumnsScaled(
  source: usize,
  stride: usize,
  starts: usize,
  weights: usize,
  taps: usize,
  target: usize,
  width: usize,
  height: usize,
  scale: f32,
  bias: f32,
): void {
  filter<f32>(source, stride, starts, weights, taps, target, width, height, f32x4.splat(scale), f32x4.splat(bias))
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
