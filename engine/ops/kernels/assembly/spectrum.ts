// What comes before and after the transforms of fourier.ts, with the same layout.

import { minus, plus } from './products'

/** Writes four windowed columns, `hop` bytes apart, as vectors `step` bytes apart. It may write three too many. */
export function windowColumns(sound: usize, hop: usize, window: usize, count: usize, target: usize, step: usize): void {
  for (let at: usize = 0; at < count * 4; at += 16, target += step * 4) {
    const weights = v128.load(window + at)
    const a = f32x4.mul(v128.load(sound + at), weights)
    const b = f32x4.mul(v128.load(sound + at + hop), weights)
    const c = f32x4.mul(v128.load(sound + at + hop * 2), weights)
    const d = f32x4.mul(v128.load(sound + at + hop * 3), weights)
    const earlyAb = f32x4.shuffle(a, b, 0, 4, 1, 5)
    const earlyCd = f32x4.shuffle(c, d, 0, 4, 1, 5)
    const lateAb = f32x4.shuffle(a, b, 2, 6, 3, 7)
    const lateCd = f32x4.shuffle(c, d, 2, 6, 3, 7)
    v128.store(target, f32x4.shuffle(earlyAb, earlyCd, 0, 1, 4, 5))
    v128.store(target + step, f32x4.shuffle(earlyAb, earlyCd, 2, 3, 6, 7))
    v128.store(target + step * 2, f32x4.shuffle(lateAb, lateCd, 0, 1, 4, 5))
    v128.store(target + step * 3, f32x4.shuffle(lateAb, lateCd, 2, 3, 6, 7))
  }
}

/** Squared magnitudes of the first `bins` numbers. */
export function powers(source: usize, bins: usize, target: usize): void {
  for (let bin: usize = 0; bin < bins; bin++) {
    const re = v128.load(source + bin * 32)
    const im = v128.load(source + bin * 32, 16)
    v128.store(target + bin * 16, plus(f32x4.mul(re, re), im, im))
  }
}

/** The same for real sound that was transformed as `size` pairs of frames, which gives `size` + 1 bins. */
export function pairedPowers(source: usize, size: usize, turns: usize, target: usize): void {
  for (let bin: usize = 0; bin <= size; bin++) {
    const own = source + (bin < size ? bin * 32 : 0)
    const mirrored = source + (bin > 0 ? (size - bin) * 32 : 0)
    const oddRe = f32x4.add(v128.load(own, 16), v128.load(mirrored, 16))
    const oddIm = f32x4.sub(v128.load(mirrored), v128.load(own))
    const cos = v128.load32_splat(turns + bin * 8)
    const sin = v128.load32_splat(turns + bin * 8, 4)
    const re = minus(plus(f32x4.add(v128.load(own), v128.load(mirrored)), oddRe, cos), oddIm, sin)
    const im = plus(plus(f32x4.sub(v128.load(own, 16), v128.load(mirrored, 16)), oddIm, cos), oddRe, sin)
    v128.store(target + bin * 16, f32x4.mul(plus(f32x4.mul(re, re), im, im), f32x4.splat(0.25)))
  }
}

/** Sums the bins of each band into four columns of its row. `spans` has each band's first bin and count. */
export function sumBands(bins: usize, spans: usize, weights: usize, bands: usize, target: usize, stride: usize): void {
  for (let band: usize = 0; band < bands; band++) {
    let sum = f32x4.splat(0)
    const first = bins + load<u32>(spans + band * 8) * 16
    const end = first + load<u32>(spans + band * 8, 4) * 16
    for (let bin = first; bin < end; bin += 16, weights += 4)
      sum = plus(sum, v128.load(bin), v128.load32_splat(weights))
    v128.store(target + band * stride, sum)
  }
}
