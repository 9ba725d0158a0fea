// Pillow's way through HSV and back, for uint16 levels. They need its doubles, which hue.ts does without.
import { loadFour, storeFour } from './levels'

function upperHalf(lanes: v128): v128 {
  return i64x2.shuffle(lanes, lanes, 1, 1)
}

/** The first two floats' place on the circle, from 0 to 1. */
function turnOf(sixths: v128): v128 {
  const turn = f64x2.add(f64x2.div(f64x2.promote_low_f32x4(sixths), f64x2.splat(6)), f64x2.splat(1))
  return f32x4.demote_f64x2_zero(f64x2.sub(turn, f64x2.floor(turn)))
}

/** The whole part of the first two floats, times 255. */
function twoLevels(shares: v128): v128 {
  return i32x4.trunc_sat_f64x2_s_zero(f64x2.mul(f64x2.promote_low_f32x4(shares), f64x2.splat(255)))
}

function toLevels(shares: v128): v128 {
  return i64x2.shuffle(inline.always(twoLevels(shares)), inline.always(twoLevels(upperHalf(shares))), 0, 2)
}

/** The first two floats of `value`, faded by the product of the others'. */
function twoFaded(value: v128, saturation: v128, by: v128): v128 {
  const loss = f64x2.mul(f64x2.promote_low_f32x4(saturation), by)
  const level = f64x2.mul(f64x2.promote_low_f32x4(value), f64x2.sub(f64x2.splat(1), loss))
  return i32x4.trunc_sat_f64x2_s_zero(f64x2.add(level, f64x2.splat(0.5)))
}

/** `value × (1 − saturation × (1 − kept))`, rounded. */
function faded(value: v128, saturation: v128, kept: v128): v128 {
  const one = f64x2.splat(1)
  const first = inline.always(twoFaded(value, saturation, f64x2.sub(one, f64x2.promote_low_f32x4(kept))))
  const by = f64x2.sub(one, f64x2.promote_low_f32x4(upperHalf(kept)))
  return i64x2.shuffle(first, inline.always(twoFaded(upperHalf(value), upperHalf(saturation), by)), 0, 2)
}

/** `start + plus − minus` with one rounding, as in doubles. One of the two is 1. */
function sixthsFrom(start: f32, plus: v128, minus: v128): v128 {
  const starts = f32x4.splat(start)
  const plusIsOne = f32x4.eq(plus, f32x4.splat(1))
  return v128.bitselect(f32x4.sub(f32x4.add(starts, plus), minus), f32x4.add(f32x4.sub(starts, minus), plus), plusIsOne)
}

/** From 0 to 255. */
function hueOf(red: v128, green: v128, blue: v128, value: v128, spread: v128): v128 {
  const toRed = f32x4.div(f32x4.sub(value, red), spread)
  const toGreen = f32x4.div(f32x4.sub(value, green), spread)
  const toBlue = f32x4.div(f32x4.sub(value, blue), spread)
  const notRed = v128.bitselect(sixthsFrom(2, toRed, toBlue), sixthsFrom(4, toGreen, toRed), f32x4.eq(green, value))
  const sixths = v128.bitselect(f32x4.sub(toBlue, toGreen), notRed, f32x4.eq(red, value))
  const turns = i64x2.shuffle(inline.always(turnOf(sixths)), inline.always(turnOf(upperHalf(sixths))), 0, 2)
  return inline.always(toLevels(turns))
}

/** A channel's level, `past` sectors after the one in which it starts to fall. */
function channelOf(past: v128, high: v128, middle: v128, low: v128): v128 {
  const step = i32x4.min_u(past, i32x4.add(past, i32x4.splat(6)))
  const moving = v128.or(i32x4.eq(step, i32x4.splat(0)), i32x4.eq(step, i32x4.splat(3)))
  return v128.bitselect(middle, v128.bitselect(low, high, i32x4.lt_s(step, i32x4.splat(3))), moving)
}

export function turnDeepHue(planes: usize, area: usize, shift: i32): void {
  const size = area * 2
  const full = f32x4.splat(255)
  const zero = f32x4.splat(0)
  for (let item: usize = 0; item < area; item += 4) {
    const at = planes + item * 2
    const red = f32x4.convert_i32x4_s(inline.always(loadFour<u16>(at)))
    const green = f32x4.convert_i32x4_s(inline.always(loadFour<u16>(at + size)))
    const blue = f32x4.convert_i32x4_s(inline.always(loadFour<u16>(at + 2 * size)))
    const value = f32x4.pmax(red, f32x4.pmax(green, blue))
    const spread = f32x4.sub(value, f32x4.pmin(red, f32x4.pmin(green, blue)))
    const turned = i32x4.add(inline.always(hueOf(red, green, blue, value, spread)), i32x4.splat(shift))
    // Grey has no hue, and its saturation of 0 keeps it as it is.
    const saturation = f32x4.div(f32x4.convert_i32x4_s(inline.always(toLevels(f32x4.div(spread, value)))), full)

    const sixfold = f32x4.mul(f32x4.convert_i32x4_s(v128.and(turned, i32x4.splat(255))), f32x4.splat(6))
    const whole = f32x4.floor(f32x4.div(sixfold, full))
    const within = f32x4.div(f32x4.sub(sixfold, f32x4.mul(whole, full)), full)
    const sector = i32x4.trunc_sat_f32x4_s(whole)
    const isOdd = i32x4.shr_s(i32x4.shl(sector, 31), 31)
    const high = i32x4.trunc_sat_f32x4_s(value)
    const low = inline.always(faded(value, saturation, zero))
    const fading = v128.bitselect(f32x4.mul(saturation, within), saturation, isOdd)
    const middle = inline.always(faded(value, fading, v128.andnot(within, isOdd)))
    for (let channel = 0; channel < 3; channel++) {
      const levels = inline.always(channelOf(i32x4.sub(sector, i32x4.splat(1 + 2 * channel)), high, middle, low))
      inline.always(storeFour<u16>(at + <usize>channel * size, levels, area - item))
    }
  }
}
