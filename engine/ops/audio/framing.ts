import type { MelBands } from './mel-bands.js'

/** How `torch.stft` cuts a waveform into columns. */
export interface Framing {
  nFft: number
  winLength: number
  hopLength: number
  pad: number
  center: boolean
  padMode: 'reflect' | 'constant' | 'replicate' | 'circular'
  normalized: boolean | 'window' | 'frame_length'
}

export interface MelAnalysis extends Framing {
  window: Float32Array
  power: number
  bands: MelBands
}

/** The frames that centring adds at each end. */
export function marginOf({ center, nFft }: Framing): number {
  return center ? nFft >> 1 : 0
}

export function columnsOf(frames: number, framing: Framing): number {
  const { pad, nFft, hopLength } = framing
  return Math.max(0, 1 + Math.floor((frames + 2 * (pad + marginOf(framing)) - nFft) / hopLength))
}

/** A periodic Hann window in the middle of `nFft` frames, with the spectrum's normalisation folded in. */
export function windowOf({ nFft, winLength, normalized }: Framing): Float32Array {
  const hann = Array.from({ length: winLength }, (_, at) => Math.sin((Math.PI * at) / winLength) ** 2)
  const energy = normalized === 'frame_length' ? nFft : normalized ? hann.reduce((sum, one) => sum + one ** 2, 0) : 1
  const window = new Float32Array(nFft)
  window.set(
    hann.map((weight) => weight / Math.sqrt(energy)),
    (nFft - winLength) >> 1,
  )
  return window
}

/** Fills the margins around `frames` of sound, which lie in the middle of `line`. */
export function fillMargins(line: Float32Array, frames: number, framing: Framing): void {
  const margin = marginOf(framing)
  const inner = frames + 2 * framing.pad
  const [first, last] = [margin, margin + inner - 1]
  line.fill(0, 0, first + framing.pad).fill(0, last + 1 - framing.pad)
  const { padMode } = framing
  for (let step = 1; step <= margin && padMode !== 'constant'; step++) {
    const inward = padMode === 'reflect' ? step : padMode === 'circular' ? inner - step : 0
    line[first - step] = line[first + inward]
    line[last + step] = line[last - inward]
  }
}
