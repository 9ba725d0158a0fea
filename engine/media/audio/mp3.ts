import type { Clip } from '../../tensor/clip.js'
import { hasText } from '../bytes.js'
import { corrupt, truncated, unsupported } from '../problems.js'
import { lameChecksum } from './checksums.js'
import { checkLength, joinChannels, READABLE, type AudioFile, type AudioInfo } from './file.js'
import { checkDecoded, strictly } from './library.js'

/** MP3 calls a block a frame. */
interface Block extends AudioInfo {
  bytes: number
  /** Where its side information ends, and a Xing header would begin. */
  dataStart: number
}

interface Xing {
  blocks?: number
  /** LAME's additions. The frames that the encoder put before and after the sound, and a sum of `summedBytes`. */
  delay: number
  padding: number
  summedBytes?: number
  checksum?: number
}

const MPEG1_KBITS = [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320]
const MPEG2_KBITS = [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160]
/** By the header's version bits: MPEG 2.5, none, 2 and 1. */
const RATES = [[11_025, 12_000, 8000], [], [22_050, 24_000, 16_000], [44_100, 48_000, 32_000]]
const DECODER_DELAY = 529
const LAME_BYTES = 36
const TRAILER = /^\0*(TAG|APETAGEX|LYRICSBEGIN|ID3|$)/

function blockAt(bytes: Buffer, at: number): Block | undefined {
  if (at + 4 > bytes.length || bytes[at] !== 0xff || (bytes[at + 1] & 0xe6) !== 0xe2) return undefined
  const version = (bytes[at + 1] >> 3) & 3
  const kbits = (version === 3 ? MPEG1_KBITS : MPEG2_KBITS)[bytes[at + 2] >> 4]
  const sampleRate = RATES[version][(bytes[at + 2] >> 2) & 3]
  if (!kbits || !sampleRate) return undefined
  const [frames, channels] = [version === 3 ? 1152 : 576, bytes[at + 3] >> 6 === 3 ? 1 : 2]
  const dataStart = 4 + (version === 3 ? [17, 32] : [9, 17])[channels - 1]
  const size = Math.floor((125 * frames * kbits) / sampleRate) + ((bytes[at + 2] >> 1) & 1)
  return { channels, frames, sampleRate, dataStart, bytes: size }
}

/** An encoder's notes, in a first block that holds no sound. */
function xingIn(block: Buffer, at: number): Xing | undefined {
  if (!(hasText(block, 'Xing', at) || hasText(block, 'Info', at)) || at + 12 > block.length) return undefined
  const flags = block[at + 7]
  const blocks = (flags & 1 && block.readUInt32BE(at + 8)) || undefined
  const lame = block.subarray([4, 4, 100, 4].reduce((end, size, bit) => end + (flags & (1 << bit) && size), at + 8))
  if (lame.length < LAME_BYTES || lame[0] === 0) return { blocks, delay: 0, padding: 0 }
  const gaps = lame.readUIntBE(21, 3)
  const [summedBytes, checksum] = [lame.readUInt32BE(28), lame.readUInt16BE(32)]
  return { blocks, delay: gaps >> 12, padding: gaps & 0xfff, summedBytes, checksum }
}

/** The number of blocks, and where they end. mpg123 would search on past damage, and take a cut for the end. */
function walkBlocks(bytes: Buffer, first: Block): { count: number; end: number } {
  let [count, end] = [0, 0]
  for (let block: Block | undefined = first; block; block = blockAt(bytes, end), count++) {
    if (block.sampleRate !== first.sampleRate || block.channels !== first.channels)
      throw corrupt('MP3', `its rate or channels change at byte ${end}`)
    end += block.bytes
  }
  if (end > bytes.length || (bytes[end] === 0xff && end + 4 > bytes.length))
    throw truncated('MP3', 'it ends within a block')
  return { count, end }
}

function checkTrailer(trailer: string, end: number): void {
  const hasMoreSound = trailer.startsWith('ID3') && /\xff[\xe2\xe3\xf2\xf3\xfa\xfb]/.test(trailer.slice(-1441))
  if (hasMoreSound) throw corrupt('MP3', `another file is joined to it at byte ${end}`)
  // APE's first version has only a footer.
  if (!TRAILER.test(trailer) && !/APETAGEX[^]{24}(TAG[^]{125})?$/.test(trailer))
    throw corrupt('MP3', `no block begins at byte ${end}`)
}

async function decode(sound: Buffer, info: AudioInfo, start: number): Promise<Clip> {
  checkLength('MP3', info)
  const decoder = new (await import('mpg123-decoder')).MPEGDecoder()
  await decoder.ready
  const { channelData, samplesDecoded } = await strictly('MP3', () => decoder.decode(sound))
  checkDecoded('MP3', samplesDecoded, start + info.frames)
  return joinChannels(channelData, info, start)
}

export function openMp3(bytes: Buffer): AudioFile {
  const first = blockAt(bytes, 0)
  if (bytes.length < 4) throw truncated('MP3', 'it ends within a block')
  if (!first) throw unsupported('MPEG audio other than MP3 at a standard bit rate', READABLE)
  const { count, end } = walkBlocks(bytes, first)
  const trailer = bytes.toString('latin1', end)
  checkTrailer(trailer, end)
  const xing = xingIn(bytes.subarray(0, first.bytes), first.dataStart)
  const [sound, blocks] = xing ? [bytes.subarray(first.bytes, end), count - 1] : [bytes.subarray(0, end), count]
  if (xing?.blocks && xing.blocks !== blocks) {
    throw (xing.blocks > blocks ? truncated : corrupt)('MP3', `it claims ${xing.blocks} blocks and holds ${blocks}`)
  }
  // MP3Gain changes the loudness in place, and leaves the sum as it was.
  const hasSum = xing?.checksum && xing.summedBytes === end && !trailer.includes('MP3GAIN')
  if (hasSum && lameChecksum(sound) !== xing.checksum) throw corrupt('MP3', 'its sound has a wrong checksum')
  // As in mpg123, the encoder's gaps count only beside a number of blocks.
  const [start, spare] = xing?.blocks ? [xing.delay + DECODER_DELAY, Math.max(0, xing.padding - DECODER_DELAY)] : [0, 0]
  const frames = Math.max(0, blocks * first.frames - start - spare)
  const info = { channels: first.channels, frames, sampleRate: first.sampleRate }
  return { ...info, decode: () => decode(sound, info, frames && start) }
}
