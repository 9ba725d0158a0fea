/** Writes `count` frames, of which every `to` span `from` frames of the source. Each has `taps` weights, a multiple of 4. */
export function polyphase(
  source: usize,
  weights: usize,
  taps: usize,
  from: usize,
  to: usize,
  target: usize,
  count: usize,
): void {
  const whole = from / to
  const fraction = from % to
  for (let frame: usize = 0, phase: usize = 0, carried: usize = 0; frame < count; frame++) {
    const own = weights + phase * taps * 4
    let sum = f32x4.splat(0)
    for (let at: usize = 0; at < taps * 4; at += 16)
      sum = f32x4.add(sum, f32x4.mul(v128.load(source + at), v128.load(own + at)))
    sum = f32x4.add(sum, f32x4.shuffle(sum, sum, 2, 3, 0, 1))
    store<f32>(target + frame * 4, f32x4.extract_lane(sum, 0) + f32x4.extract_lane(sum, 1))
    phase = phase + 1 === to ? 0 : phase + 1
    carried += fraction
    source += (whole + <usize>(carried >= to)) * 4
    if (carried >= to) carried -= to
  }
}

const BITS_OF_ROOT_HALF = 0x3f3504f3

/** Replaces each value by `factor` × ln(max(value, least)). The library's own logarithm needs tables in memory. */
export function scaledLog(values: usize, count: usize, least: f32, factor: f32): void {
  const one = f32x4.splat(1)
  for (let at = values; at < values + count * 4; at += 16) {
    const value = f32x4.pmax(v128.load(at), f32x4.splat(least))
    // value = 2^exponent × near, with near from √½ to √2, where ln(near) = 2 artanh(ratio) converges at once.
    const exponent = i32x4.shr_s(i32x4.sub(value, i32x4.splat(BITS_OF_ROOT_HALF)), 23)
    const near = i32x4.sub(value, i32x4.shl(exponent, 23))
    const ratio = f32x4.div(f32x4.sub(near, one), f32x4.add(near, one))
    const square = f32x4.mul(ratio, ratio)
    let series = f32x4.add(f32x4.splat(2.0 / 5), f32x4.mul(square, f32x4.splat(2.0 / 7)))
    series = f32x4.add(f32x4.splat(2.0 / 3), f32x4.mul(square, series))
    series = f32x4.mul(ratio, f32x4.add(f32x4.splat(2), f32x4.mul(square, series)))
    const twos = f32x4.mul(f32x4.convert_i32x4_s(exponent), f32x4.splat(Mathf.LN2 * factor))
    const result = f32x4.add(twos, f32x4.mul(series, f32x4.splat(factor)))
    v128.store(at, v128.bitselect(result, value, f32x4.lt(value, f32x4.splat(Infinity))))
  }
}
