import { loadFour, rounded, storeFour } from './levels'

/** Writes `own × share + neighbour × rest` over the neighbour. Items are float32, or uint8 when of size 1. */
export function mix(own: usize, neighbour: usize, count: usize, itemSize: usize, share: f32, rest: f32): void {
  const shares = f32x4.splat(share)
  const rests = f32x4.splat(rest)
  if (itemSize === 4) {
    for (let at: usize = 0; at < count * 4; at += 16) {
      const kept = f32x4.mul(v128.load(own + at), shares)
      v128.store(neighbour + at, f32x4.add(f32x4.mul(v128.load(neighbour + at), rests), kept))
    }
    return
  }
  for (let at: usize = 0; at < count; at += 4) {
    const kept = f32x4.mul(f32x4.convert_i32x4_s(inline.always(loadFour<u8>(own + at))), shares)
    const taken = f32x4.mul(f32x4.convert_i32x4_s(inline.always(loadFour<u8>(neighbour + at))), rests)
    inline.always(storeFour<u8>(neighbour + at, inline.always(rounded(f32x4.add(taken, kept))), 4))
  }
}
