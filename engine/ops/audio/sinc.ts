/** A polyphase filter: every `from` frames become `to`, of which each has `taps` weights of its own. */
export interface SincFilter {
  from: number
  to: number
  /** A multiple of 4. */
  taps: number
  /** How many frames before an output's own time its first tap lies. */
  reach: number
  weights: Float32Array
}

export interface SincOptions {
  resamplingMethod: 'sinc_interp_hann' | 'sinc_interp_kaiser'
  lowpassFilterWidth: number
  rolloff: number
  beta?: number
}

const KAISER_BETA = 14.769656459379492

function commonDivisor(a: number, b: number): number {
  return b === 0 ? a : commonDivisor(b, a % b)
}

function besselI0(x: number): number {
  let sum = 1
  for (let k = 1, term = 1; term > 1e-17 * sum; k++) sum += term *= (x / (2 * k)) ** 2
  return sum
}

/** torchaudio rounds the length to float32 first, which now and then costs a long clip its last frame. */
export function resampledLength(frames: number, fromRate: number, toRate: number): number {
  const exact = (toRate * frames) / fromRate
  return fromRate === toRate ? frames : Math.min(Math.ceil(Math.fround(exact)), Math.floor(exact) + 1)
}

export function sincShape(fromRate: number, toRate: number, options: SincOptions): Omit<SincFilter, 'weights'> {
  const divisor = commonDivisor(fromRate, toRate)
  const [from, to] = [fromRate / divisor, toRate / divisor]
  const reach = Math.ceil((options.lowpassFilterWidth * from) / (Math.min(from, to) * options.rolloff))
  return { from, to, reach, taps: 4 * Math.ceil((2 * reach + 1) / 4) }
}

/** The weights of torchaudio's `Resample`, without those that are 0. */
export function sincFilter(shape: Omit<SincFilter, 'weights'>, options: SincOptions): SincFilter {
  const { from, to, reach, taps } = shape
  const { resamplingMethod, lowpassFilterWidth: width, rolloff, beta = KAISER_BETA } = options
  const cutoff = Math.min(from, to) * rolloff
  const window = (place: number): number =>
    resamplingMethod === 'sinc_interp_hann'
      ? Math.cos((place * Math.PI) / 2) ** 2
      : besselI0(beta * Math.sqrt(1 - place ** 2)) / besselI0(beta)
  const weights = new Float32Array(to * taps).map((_zero, at) => {
    const phase = Math.floor(at / taps)
    const frame = Math.floor((phase * from) / to) - reach + (at % taps)
    // The phase is float32 there too, which shows between rates with no large common divisor.
    const crossings = (frame / from - Math.fround(phase / to)) * cutoff
    if (Math.abs(crossings) >= width) return 0
    const sinc = crossings === 0 ? 1 : Math.sin(Math.PI * crossings) / (Math.PI * crossings)
    return (sinc * window(crossings / width) * cutoff) / from
  })
  return { ...shape, weights }
}
