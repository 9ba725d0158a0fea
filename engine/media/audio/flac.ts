import type { FLACDecoder } from '@wasm-audio-decoders/flac'
import type { Clip } from '../../tensor/clip.js'
import { corrupt, truncated, unsupported } from '../problems.js'
import { flacBlockChecksum } from './checksums.js'
import { checkLength, joinChannels, type AudioFile, type AudioInfo } from './file.js'
import { readFlac, type FlacStream } from './flac-blocks.js'
import { strictly } from './library.js'

/** A first block of 15 silent frames. If it decodes alone, the decoder has kept no bytes of the file before. */
const PROBE_BLOCK = Buffer.from('fff86508000edf0000004afd', 'hex')
const PROBE_FRAMES = 15

/** Making a decoder takes longer than decoding a clip, so those that are known to be clean are kept. */
const idle: FLACDecoder[] = []

async function decoderAfter(opening: Buffer): Promise<FLACDecoder> {
  const decoder = new (await import('@wasm-audio-decoders/flac')).FLACDecoder()
  await decoder.ready
  await strictly('FLAC', () => decoder.decodeFrames([opening]))
  return decoder
}

/** The library divides by the largest integer. float32 keeps enough of that to find each integer again. */
function rescale(samples: Float32Array, bitDepth: number): void {
  const half = 1 << (bitDepth - 1)
  const [largest, lift, step] = [half - 1, half + 0.5, 1 / half]
  // Truncating a positive number is quicker than any rounding.
  for (let at = 0; at < samples.length; at++) samples[at] = (((samples[at] * largest + lift) | 0) - half) * step
}

/** libFLAC says only that it lost its place. A block with its checksum sums to 0. */
function faultIn(blocks: Buffer[]): Error {
  const damaged = blocks.findIndex((block) => flacBlockChecksum(block) !== 0)
  if (damaged === blocks.length - 1) return truncated('FLAC', 'its last block is cut or damaged')
  return corrupt('FLAC', damaged < 0 ? 'its sound does not decode' : `block ${damaged} has a wrong checksum`)
}

async function decode({ blocks, header, bitDepth }: FlacStream, info: AudioInfo): Promise<Clip> {
  checkLength('FLAC', info)
  // libFLAC takes the size of the first block that it sees for that of all, and would find gaps between shorter ones.
  const decoder = header ? await decoderAfter(header) : (idle.pop() ?? (await decoderAfter(PROBE_BLOCK)))
  const decoded = await strictly('FLAC', () => decoder.decodeFrames(blocks)).catch(() => undefined)
  if (decoded?.samplesDecoded !== info.frames) throw faultIn(blocks)
  const { channelData } = decoded
  // Tags or padding after the last block fail this, which costs only the decoder.
  const probed = await strictly('FLAC', () => decoder.decodeFrames([PROBE_BLOCK])).catch(() => undefined)
  if (probed?.samplesDecoded && probed.samplesDecoded !== PROBE_FRAMES) throw corrupt('FLAC', 'a block is out of order')
  if (probed?.samplesDecoded && !header) idle.push(decoder)
  for (const samples of channelData) rescale(samples, bitDepth)
  return joinChannels(channelData, info)
}

export function openFlac(bytes: Buffer): AudioFile {
  const stream = readFlac(bytes)
  const { channels, frames, sampleRate, bitDepth } = stream
  if (![8, 16, 24].includes(bitDepth)) throw unsupported(`${bitDepth}-bit FLAC`, '16 or 24-bit FLAC')
  const info = { channels, frames, sampleRate }
  return { ...info, decode: () => decode(stream, info) }
}
