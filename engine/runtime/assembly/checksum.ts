// The rounds of XXH32, in sixteen lanes. Each can be undone, so a change to any one word changes the result.

const PRIME_1 = 0x9e3779b1
const PRIME_2 = 0x85ebca77

function absorb(state: u32, word: u32): u32 {
  return rotl<u32>(state + word * PRIME_2, 13) * PRIME_1
}

function absorbLanes(state: v128, words: v128): v128 {
  const sum = i32x4.add(state, i32x4.mul(words, i32x4.splat(PRIME_2)))
  return i32x4.mul(v128.or(i32x4.shl(sum, 13), i32x4.shr_u(sum, 19)), i32x4.splat(PRIME_1))
}

function fold(state: u32, lanes: v128): u32 {
  state = absorb(absorb(state, i32x4.extract_lane(lanes, 0)), i32x4.extract_lane(lanes, 1))
  return absorb(absorb(state, i32x4.extract_lane(lanes, 2)), i32x4.extract_lane(lanes, 3))
}

export function checksum(start: usize, length: usize, seed: u32): u32 {
  const end = start + length
  let a = i32x4.splat(PRIME_1)
  let b = a
  let c = a
  let d = a
  let at = start
  for (; at + 64 <= end; at += 64) {
    a = absorbLanes(a, v128.load(at))
    b = absorbLanes(b, v128.load(at, 16))
    c = absorbLanes(c, v128.load(at, 32))
    d = absorbLanes(d, v128.load(at, 48))
  }
  let state = fold(fold(fold(fold(seed, a), b), c), d)
  for (; at < end; at++) state = absorb(state, load<u8>(at))
  return state
}
