/** MurmurHash3's 32-bit finaliser. */
function mix(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b)
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35)
  return value ^ (value >>> 16)
}

function absorb(hash: number, part: number): number {
  return mix((hash + (part | 0) + (0x9e3779b9 | 0)) | 0)
}

/**
 * Seeds one sample's random draws. Stored configs and exported PyTorch code depend on it, so it never changes:
 * from h = 0, for each of the four numbers, h = mix((h + number + 0x9e3779b9) mod 2³²).
 */
export function sampleSeed(seed: number, epoch: number, index: number, repeat: number): number {
  return absorb(absorb(absorb(absorb(0, seed), epoch), index), repeat) >>> 0
}
