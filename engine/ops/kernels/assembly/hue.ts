// Pillow's way through 8-bit HSV and back, in bytes and floats where it has doubles. Each rounding that is left decides
// some ties, and a test holds all 2²⁴ colours to Pillow's levels.
import { turnDeepHue } from './deep-hue'
import { rounded } from './levels'
import { joined, storeSixteen } from './sixteen'

/** Four of sixteen levels as 32-bit lanes. `part`, from 0 to 3, must be a constant. */
function quarter(levels: v128, part: i32): v128 {
  const first = i32x4(0xffffff00, 0xffffff01, 0xffffff02, 0xffffff03)
  return i8x16.swizzle(levels, i32x4.add(first, i32x4.splat(4 * part)))
}

function floats(levels: v128, part: i32): v128 {
  return f32x4.convert_i32x4_s(quarter(levels, part))
}

/** Rounds floats within ±2²² down to integers, in half the steps that V8 takes for `trunc_sat`. */
function floored(values: v128): v128 {
  const magic = f32x4.splat(12582912)
  return i32x4.sub(f32x4.add(f32x4.floor(values), magic), magic)
}

/** Hues from 0 to 255. In sixths of the circle they lie at `start - 1 + (plus - minus) / spread`. */
function hues(start: v128, plus: v128, minus: v128, spread: v128, part: i32): v128 {
  const lead = f32x4.convert_i32x4_s(i32x4.sub(quarter(plus, part), quarter(minus, part)))
  const sixths = f32x4.add(f32x4.sub(floats(start, part), f32x4.splat(1)), f32x4.div(lead, floats(spread, part)))
  const turn = f32x4.div(sixths, f32x4.splat(6))
  return floored(f32x4.mul(f32x4.sub(turn, f32x4.floor(turn)), f32x4.splat(255)))
}

/** Value × saturation, both from 0 to 255. */
function vividness(high: v128, spread: v128, part: i32): v128 {
  const value = floats(i8x16.max_u(high, i8x16.splat(1)), part)
  return f32x4.mul(value, f32x4.floor(f32x4.div(f32x4.mul(floats(spread, part), f32x4.splat(255)), value)))
}

function fall(vivid: v128, share: v128): v128 {
  return rounded(f32x4.mul(f32x4.mul(vivid, share), f32x4.splat(1.0 / 65025)))
}

function gap(a: v128, b: v128): v128 {
  return v128.or(i8x16.sub_sat_u(a, b), i8x16.sub_sat_u(b, a))
}

/** How far hues are from a primary's, around a circle of 255. */
function distance(hue: v128, primary: i8): v128 {
  const direct = gap(hue, i8x16.splat(primary))
  return i8x16.min_u(direct, v128.not(direct))
}

/** A channel is the highest within a sixth of the circle from its primary, and the lowest from a third on. */
function channel(away: v128, high: v128, toMiddle: v128, toLow: v128): v128 {
  const middle = v128.and(toMiddle, i8x16.gt_s(away, i8x16.splat(42)))
  return i8x16.sub(high, i8x16.max_u(middle, v128.and(toLow, i8x16.gt_s(away, i8x16.splat(84)))))
}

/** Turns the hue of three planes by `shift` 255ths of the circle. */
export function turnHue(planes: usize, area: usize, itemSize: usize, shift: i32): void {
  if (itemSize === 2) return turnDeepHue(planes, area, shift)
  const full = f32x4.splat(255)
  let item: usize = 0
  do {
    const at = planes + item
    const red = v128.load(at)
    const green = v128.load(at + area)
    const blue = v128.load(at + 2 * area)
    const high = i8x16.max_u(red, i8x16.max_u(green, blue))
    const low = i8x16.min_u(red, i8x16.min_u(green, blue))
    const spread = i8x16.sub(high, low)

    // The lowest channel tells the third of the circle, and the other two the place in it.
    const noBlue = i8x16.eq(blue, low)
    const noRed = i8x16.eq(red, low)
    const purple = v128.andnot(i8x16.splat(6), i8x16.eq(red, high))
    const start = v128.bitselect(i8x16.splat(2), v128.bitselect(i8x16.splat(4), purple, noRed), noBlue)
    const plus = v128.bitselect(green, v128.bitselect(blue, red, noRed), noBlue)
    const minus = v128.bitselect(red, v128.bitselect(green, blue, noRed), noBlue)
    const before = joined(
      hues(start, plus, minus, spread, 0),
      hues(start, plus, minus, spread, 1),
      hues(start, plus, minus, spread, 2),
      hues(start, plus, minus, spread, 3),
    )
    // Grey has no hue, and its saturation of 0 keeps it as it is.
    const hue = i8x16.add(before, i8x16.splat(<i8>shift))

    const fromRed = distance(hue, 0)
    // The share of the way down that the middle channel lies at, in 255ths: a zigzag around the circle.
    const fromThird = gap(fromRed, i8x16.splat(85))
    const third = gap(i8x16.add(fromThird, fromThird), i8x16.splat(85))
    const share = i8x16.add(third, i8x16.add(third, third))
    const a = vividness(high, spread, 0)
    const b = vividness(high, spread, 1)
    const c = vividness(high, spread, 2)
    const d = vividness(high, spread, 3)
    const toLow = joined(fall(a, full), fall(b, full), fall(c, full), fall(d, full))
    const toMiddle = joined(
      fall(a, floats(share, 0)),
      fall(b, floats(share, 1)),
      fall(c, floats(share, 2)),
      fall(d, floats(share, 3)),
    )
    storeSixteen(at, channel(fromRed, high, toMiddle, toLow), area - item)
    storeSixteen(at + area, channel(distance(hue, 85), high, toMiddle, toLow), area - item)
    storeSixteen(at + 2 * area, channel(distance(hue, <i8>170), high, toMiddle, toLow), area - item)
  } while ((item += 16) < area)
}
