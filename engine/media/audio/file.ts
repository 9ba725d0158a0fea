import { BatchscopeError } from '../../errors/errors.js'
import { formatBytes } from '../../errors/wording.js'
import { LIMITS } from '../../storage/limits.js'
import { Clip } from '../../tensor/clip.js'
import { Tensor } from '../../tensor/tensor.js'

export interface AudioInfo {
  channels: number
  frames: number
  sampleRate: number
}

/** A file whose structure has been checked, and whose sound is not decoded yet. */
export interface AudioFile extends AudioInfo {
  decode(): Clip | Promise<Clip>
}

export const READABLE = 'FLAC, or PCM or float WAV'

/** Silence compresses to almost nothing, so a small file may stand for any length. */
export function checkLength(format: string, { channels, frames }: AudioInfo): void {
  if (4 * channels * frames <= LIMITS.valueBytes) return
  throw new BatchscopeError(
    'LIMIT_EXCEEDED',
    `The ${format} file decodes to ${formatBytes(4 * channels * frames)}, and the limit is ${formatBytes(LIMITS.valueBytes)}.\n` +
      'Cut it into shorter clips, or leave it out with dataset.exclude.',
  )
}

/** The clip that begins at `start` in each channel of a decoder's output. */
export function joinChannels(decoded: Float32Array[], { channels, frames, sampleRate }: AudioInfo, start = 0): Clip {
  const isWhole = channels === 1 && decoded[0]?.length === frames
  if (isWhole) return new Clip(Tensor.wrap(decoded[0], [1, frames]), sampleRate)
  const clip = new Clip(Tensor.zeros('float32', [channels, frames]), sampleRate)
  for (const [channel, samples] of decoded.slice(0, channels).entries()) {
    clip.data.set(samples.subarray(start, start + frames), channel * frames)
  }
  return clip
}
