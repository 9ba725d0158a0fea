// Fourier transforms of four columns at once, one in each lane. A complex number is 32 bytes: four real parts, and
// then four imaginary ones. `turns` holds cos and −sin of each multiple of 2π / nFft, as pairs of floats.

import { minus, plus } from './products'

function storeTurned(target: usize, re: v128, im: v128, turn: usize): void {
  const cos = v128.load32_splat(turn)
  const sin = v128.load32_splat(turn, 4)
  v128.store(target, minus(f32x4.mul(re, cos), im, sin))
  v128.store(target, plus(f32x4.mul(im, cos), re, sin), 16)
}

// Each butterfly reads numbers `apart` bytes from each other, writes them `step` apart, and turns its j-th by j × `turn`.

function butterfly4(from: usize, apart: usize, to: usize, step: usize, turns: usize, turn: usize): void {
  const b = from + apart
  const c = b + apart
  const d = c + apart
  const evenRe = f32x4.add(v128.load(from), v128.load(c))
  const evenIm = f32x4.add(v128.load(from, 16), v128.load(c, 16))
  const lessRe = f32x4.sub(v128.load(from), v128.load(c))
  const lessIm = f32x4.sub(v128.load(from, 16), v128.load(c, 16))
  const oddRe = f32x4.add(v128.load(b), v128.load(d))
  const oddIm = f32x4.add(v128.load(b, 16), v128.load(d, 16))
  const crossRe = f32x4.sub(v128.load(b, 16), v128.load(d, 16))
  const crossIm = f32x4.sub(v128.load(d), v128.load(b))
  v128.store(to, f32x4.add(evenRe, oddRe))
  v128.store(to, f32x4.add(evenIm, oddIm), 16)
  inline.always(storeTurned(to + step, f32x4.add(lessRe, crossRe), f32x4.add(lessIm, crossIm), turns + turn))
  inline.always(storeTurned(to + step * 2, f32x4.sub(evenRe, oddRe), f32x4.sub(evenIm, oddIm), turns + turn * 2))
  inline.always(storeTurned(to + step * 3, f32x4.sub(lessRe, crossRe), f32x4.sub(lessIm, crossIm), turns + turn * 3))
}

function butterfly2(from: usize, apart: usize, to: usize, step: usize, turns: usize, turn: usize): void {
  const re = v128.load(from + apart)
  const im = v128.load(from + apart, 16)
  v128.store(to, f32x4.add(v128.load(from), re))
  v128.store(to, f32x4.add(v128.load(from, 16), im), 16)
  inline.always(
    storeTurned(to + step, f32x4.sub(v128.load(from), re), f32x4.sub(v128.load(from, 16), im), turns + turn),
  )
}

/** Writes the outputs j and 5 − j of `butterfly5`, which differ only in the sign of a part. */
function storePair(
  to: usize,
  step: usize,
  turns: usize,
  turn: usize,
  j: usize,
  re: v128,
  im: v128,
  crossRe: v128,
  crossIm: v128,
): void {
  const other = <usize>5 - j
  inline.always(storeTurned(to + j * step, f32x4.add(re, crossRe), f32x4.sub(im, crossIm), turns + j * turn))
  inline.always(storeTurned(to + other * step, f32x4.sub(re, crossRe), f32x4.add(im, crossIm), turns + other * turn))
}

/** Speech's usual 400 frames take two of these, so it is written out. */
function butterfly5(from: usize, apart: usize, to: usize, step: usize, turns: usize, turn: usize, root: usize): void {
  const b = from + apart
  const c = b + apart
  const d = c + apart
  const e = d + apart
  const re = v128.load(from)
  const im = v128.load(from, 16)
  const outerRe = f32x4.add(v128.load(b), v128.load(e))
  const outerIm = f32x4.add(v128.load(b, 16), v128.load(e, 16))
  const innerRe = f32x4.add(v128.load(c), v128.load(d))
  const innerIm = f32x4.add(v128.load(c, 16), v128.load(d, 16))
  const farRe = f32x4.sub(v128.load(e), v128.load(b))
  const farIm = f32x4.sub(v128.load(e, 16), v128.load(b, 16))
  const nearRe = f32x4.sub(v128.load(d), v128.load(c))
  const nearIm = f32x4.sub(v128.load(d, 16), v128.load(c, 16))
  const cos1 = v128.load32_splat(turns + root)
  const sin1 = v128.load32_splat(turns + root, 4)
  const cos2 = v128.load32_splat(turns + root * 2)
  const sin2 = v128.load32_splat(turns + root * 2, 4)
  v128.store(to, f32x4.add(re, f32x4.add(outerRe, innerRe)))
  v128.store(to, f32x4.add(im, f32x4.add(outerIm, innerIm)), 16)
  let sumRe = plus(plus(re, outerRe, cos1), innerRe, cos2)
  let sumIm = plus(plus(im, outerIm, cos1), innerIm, cos2)
  let crossRe = plus(f32x4.mul(farIm, sin1), nearIm, sin2)
  let crossIm = plus(f32x4.mul(farRe, sin1), nearRe, sin2)
  inline.always(storePair(to, step, turns, turn, 1, sumRe, sumIm, crossRe, crossIm))
  sumRe = plus(plus(re, outerRe, cos2), innerRe, cos1)
  sumIm = plus(plus(im, outerIm, cos2), innerIm, cos1)
  crossRe = minus(f32x4.mul(farIm, sin2), nearIm, sin1)
  crossIm = minus(f32x4.mul(farRe, sin2), nearRe, sin1)
  inline.always(storePair(to, step, turns, turn, 2, sumRe, sumIm, crossRe, crossIm))
}

/** For any odd radix. `root` is the turn by 1 / radix. Outputs j and radix − j share their sums. It overwrites its input. */
function butterflyOdd(
  from: usize,
  apart: usize,
  to: usize,
  step: usize,
  turns: usize,
  turn: usize,
  radix: usize,
  root: usize,
): void {
  const firstRe = v128.load(from)
  const firstIm = v128.load(from, 16)
  let re = firstRe
  let im = firstIm
  const last = from + (radix - 1) * apart
  for (let a = from + apart, b = last; a < b; a += apart, b -= apart) {
    const sumRe = f32x4.add(v128.load(a), v128.load(b))
    const sumIm = f32x4.add(v128.load(a, 16), v128.load(b, 16))
    v128.store(b, f32x4.sub(v128.load(a), v128.load(b)))
    v128.store(b, f32x4.sub(v128.load(a, 16), v128.load(b, 16)), 16)
    v128.store(a, sumRe)
    v128.store(a, sumIm, 16)
    re = f32x4.add(re, sumRe)
    im = f32x4.add(im, sumIm)
  }
  v128.store(to, re)
  v128.store(to, im, 16)
  for (let j: usize = 1; j * 2 < radix; j++) {
    re = firstRe
    im = firstIm
    let crossRe = f32x4.splat(0)
    let crossIm = crossRe
    for (let a = from + apart, b = last, angle: usize = 0; a < b; a += apart, b -= apart) {
      angle += j * root
      if (angle >= radix * root) angle -= radix * root
      const cos = v128.load32_splat(turns + angle)
      const sin = v128.load32_splat(turns + angle, 4)
      re = plus(re, v128.load(a), cos)
      im = plus(im, v128.load(a, 16), cos)
      crossRe = minus(crossRe, v128.load(b, 16), sin)
      crossIm = plus(crossIm, v128.load(b), sin)
    }
    const other = radix - j
    inline.always(storeTurned(to + j * step, f32x4.add(re, crossRe), f32x4.add(im, crossIm), turns + j * turn))
    inline.always(storeTurned(to + other * step, f32x4.sub(re, crossRe), f32x4.sub(im, crossIm), turns + other * turn))
  }
}

/**
 * One pass of Stockham's transform of `size` numbers, after passes whose radices multiply to `done`. `turnBytes` is the
 * distance in `turns` of 2π / size.
 */
export function fourierPass(
  source: usize,
  target: usize,
  size: usize,
  done: usize,
  radix: usize,
  turns: usize,
  turnBytes: usize,
): void {
  const apart = (size / radix) * 32
  const step = done * 32
  const root = (size / radix) * turnBytes
  for (let group: usize = 0, turn: usize = 0; group < apart; group += step, turn += done * turnBytes) {
    for (let at: usize = 0; at < step; at += 32) {
      const from = source + group + at
      const to = target + group * radix + at
      if (radix === 4) inline.always(butterfly4(from, apart, to, step, turns, turn))
      else if (radix === 2) inline.always(butterfly2(from, apart, to, step, turns, turn))
      else if (radix === 5) inline.always(butterfly5(from, apart, to, step, turns, turn, root))
      else inline.always(butterflyOdd(from, apart, to, step, turns, turn, radix, root))
    }
  }
}
