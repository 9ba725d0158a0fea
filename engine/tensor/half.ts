const float = new Float32Array(1)
const floatBits = new Uint32Array(float.buffer)

/** Python's and torch's rounding: ties go to the even neighbour. */
export function roundHalfEven(value: number): number {
  const rounded = Math.round(value)
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded
}

export function fromFloat16(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1
  const exponent = (bits >> 10) & 0x1f
  const fraction = bits & 0x3ff
  if (exponent === 0x1f) return fraction ? NaN : sign * Infinity
  return exponent === 0 ? sign * fraction * 2 ** -24 : sign * (1024 + fraction) * 2 ** (exponent - 25)
}

export function toFloat16(value: number): number {
  if (Number.isNaN(value)) return 0x7e00
  float[0] = value
  const sign = (floatBits[0] >>> 16) & 0x8000
  const size = Math.abs(value)
  if (size >= 65520) return sign | 0x7c00
  const exponent = Math.max(((floatBits[0] >>> 23) & 0xff) - 127, -14)
  // A significand that rounds up to 2048 carries into the exponent, which is the right result.
  return sign | (((exponent + 14) << 10) + roundHalfEven(size * HALF_SCALES[exponent + 14]))
}

const HALF_SCALES = Float64Array.from({ length: 31 }, (_, biased) => 2 ** (24 - biased))

export function fromBfloat16(bits: number): number {
  floatBits[0] = bits << 16
  return float[0]
}

export function toBfloat16(value: number): number {
  if (Number.isNaN(value)) return 0x7fc0
  float[0] = value
  return (floatBits[0] + 0x7fff + ((floatBits[0] >>> 16) & 1)) >>> 16
}
