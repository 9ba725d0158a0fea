export type MelScale = 'htk' | 'slaney'

export interface BandOptions {
  sampleRate: number
  nFft: number
  nMels: number
  fMin: number
  fMax: number
  norm?: 'slaney' | null
  melScale: MelScale
}

/** Triangular filters, without their zeros. */
export interface MelBands {
  /** For each band in turn, its first frequency bin and its number of weights. */
  spans: Int32Array
  weights: Float32Array
}

/** Slaney's scale is linear up to 1 kHz, which is this many mels, and logarithmic from there. */
const KNEE = 15
const LOG_STEP = Math.log(6.4) / 27

function toMel(hertz: number, scale: MelScale): number {
  if (scale === 'htk') return 2595 * Math.log10(1 + hertz / 700)
  return hertz < 1000 ? (KNEE * hertz) / 1000 : KNEE + Math.log(hertz / 1000) / LOG_STEP
}

function toHertz(mel: number, scale: MelScale): number {
  if (scale === 'htk') return 700 * (10 ** (mel / 2595) - 1)
  return mel < KNEE ? (1000 * mel) / KNEE : 1000 * Math.exp(LOG_STEP * (mel - KNEE))
}

/** As torchaudio's `melscale_fbanks`. */
export function melBands({ sampleRate, nFft, nMels, fMin, fMax, norm, melScale }: BandOptions): MelBands {
  const [low, high] = [toMel(fMin, melScale), toMel(fMax, melScale)]
  const edge = (at: number): number => toHertz(low + ((high - low) * at) / (nMels + 1), melScale)
  const lastBin = nFft >> 1
  const binWidth = (sampleRate >> 1) / lastBin
  const spans = new Int32Array(2 * nMels)
  const weights: number[] = []
  for (let band = 0; band < nMels; band++) {
    const [from, peak, to] = [edge(band), edge(band + 1), edge(band + 2)]
    const [first, last] = [Math.ceil(from / binWidth), Math.min(lastBin, Math.floor(to / binWidth))]
    spans.set([first, Math.max(0, last - first + 1)], 2 * band)
    for (let bin = first; bin <= last; bin++) {
      const height = Math.min((bin * binWidth - from) / (peak - from), (to - bin * binWidth) / (to - peak))
      weights.push(Math.max(0, height) * (norm ? 2 / (to - from) : 1))
    }
  }
  return { spans, weights: Float32Array.from(weights) }
}
