import type { OpusDecoderSampleRate } from 'opus-decoder'
import type { Clip } from '../../tensor/clip.js'
import { corrupt, unsupported } from '../problems.js'
import { checkLength, joinChannels, READABLE, type AudioFile, type AudioInfo } from './file.js'
import { checkDecoded, strictly } from './library.js'
import { splitHeaders, type OggPage } from './ogg.js'

const RATES: OpusDecoderSampleRate[] = [8000, 12_000, 16_000, 24_000, 48_000]
/** Opus counts time at this rate, whichever it is decoded at. */
const CLOCK = 48_000
const HEAD_BYTES = 19

/** In ticks of the clock, from the table of contents in its first bytes (RFC 6716, 3.1). */
function durationOf(packet: Buffer): number {
  const [mode, packing] = [packet[0] >> 3, packet[0] & 3]
  const each = mode < 12 ? [480, 960, 1920, 2880][mode & 3] : mode < 16 ? 480 << (mode & 1) : 120 << (mode & 3)
  return each * (packing === 3 ? packet[1] & 63 : packing === 0 ? 1 : 2)
}

async function decode(head: Buffer, packets: Buffer[], info: AudioInfo, skipped: number): Promise<Clip> {
  const { channels, frames } = info
  checkLength('Opus', info)
  const streams = head[18] > 0 && {
    streamCount: head[19],
    coupledStreamCount: head[20],
    channelMappingTable: [...head.subarray(21, 21 + channels)],
  }
  const { OpusDecoder } = await import('opus-decoder')
  const decoder = new OpusDecoder({ channels, sampleRate: info.sampleRate as OpusDecoderSampleRate, ...streams })
  await decoder.ready
  const { channelData, samplesDecoded } = await strictly('Opus', () => decoder.decodeFrames(packets))
  checkDecoded('Opus', samplesDecoded, skipped + frames)
  const clip = joinChannels(channelData, info, skipped)
  const gain = 10 ** (head.readInt16LE(16) / 256 / 20)
  if (gain !== 1) clip.data.set(clip.data.map((sample) => sample * gain))
  return clip
}

export function openOpus(pages: OggPage[]): AudioFile {
  const { headers, sound } = splitHeaders(pages, 2)
  const [head] = headers
  const [channels, family] = [head[9], head[18]]
  if (head.length < (family > 0 ? HEAD_BYTES + 2 + channels : HEAD_BYTES) || !channels || (!family && channels > 2))
    throw corrupt('Opus', 'its header does not describe its channels')
  if (family === 3) throw unsupported('Opus with projected ambisonics', READABLE)
  // As libsndfile does, it takes the lowest rate that holds what was recorded.
  const sampleRate = RATES.find((rate) => rate >= head.readUInt32LE(12)) ?? CLOCK
  const [ticks, preSkip] = [CLOCK / sampleRate, head.readUInt16LE(10)]
  const opening = sound[0]?.packets.reduce((sum, packet) => sum + durationOf(packet), 0)
  const begin = sound.length > 0 ? Math.max(0, sound[0].granule - opening) : 0
  const frames = Math.max(0, Math.floor(((sound.at(-1)?.granule ?? 0) - begin - preSkip) / ticks))
  const info = { channels, frames, sampleRate }
  const packets = sound.flatMap((page) => page.packets)
  return { ...info, decode: () => decode(head, packets, info, frames && Math.floor(preSkip / ticks)) }
}
