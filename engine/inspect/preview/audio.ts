import { Clip } from '../../tensor/clip.js'
import type { Tensor } from '../../tensor/tensor.js'
import type { AudioClip, AudioPreview } from './preview-types.js'
import { numbersOf } from '../../tensor/numbers.js'

/** About a minute of stereo at 48 kHz. More would hold up the main thread on its way to the window. */
const CLIP_SAMPLES = 6_000_000

function rateOf(samples: Tensor, ofField?: number): number | undefined {
  return samples instanceof Clip ? samples.sampleRate : ofField
}

/** The lowest and the highest sample, over all channels, of each of up to `stretches` equal parts. */
function envelopeOf(samples: Tensor, stretches: number): Float32Array {
  const values = numbersOf(samples)
  const frames = samples.shape.at(-1) ?? 0
  const count = Math.min(stretches, frames)
  const envelope = new Float32Array(2 * count)
  for (let at = 0; at < values.length; at++) {
    const low = 2 * Math.floor(((at % frames) * count) / frames)
    if (values[at] < envelope[low]) envelope[low] = values[at]
    if (values[at] > envelope[low + 1]) envelope[low + 1] = values[at]
  }
  return envelope
}

export function audioPreview(samples: Tensor, side: number, fieldRate?: number): AudioPreview {
  const { dtype, shape } = samples
  return { kind: 'audio', dtype, shape, sampleRate: rateOf(samples, fieldRate), envelope: envelopeOf(samples, side) }
}

/** The start of the first two channels. */
export function clipOf(samples: Tensor, fieldRate?: number): AudioClip {
  const values = numbersOf(samples)
  const frames = samples.shape.at(-1) ?? 0
  const channelCount = values.length > frames ? 2 : 1
  const length = Math.min(frames, CLIP_SAMPLES / channelCount)
  const channels = Array.from({ length: channelCount }, (_, channel) =>
    new Int16Array(length).map((_zero, frame) =>
      Math.max(-32_768, Math.min(32_767, Math.round(values[channel * frames + frame] * 32_768))),
    ),
  )
  return { channels, sampleRate: rateOf(samples, fieldRate), clipped: length < frames }
}
