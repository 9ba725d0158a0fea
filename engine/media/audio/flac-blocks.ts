import { corrupt, truncated } from '../problems.js'
import { flacBlockChecksum, flacHeaderChecksum } from './checksums.js'
import type { AudioInfo } from './file.js'

// The library's own search for blocks takes four times as long as decoding them, and passes over damaged ones.

export interface FlacStream extends AudioInfo {
  bitDepth: number
  /** The file's start, where its blocks leave their rate or depth to that, or do not count from 0. */
  header?: Buffer
  /** FLAC calls these frames. Whatever follows the last one is left on it. */
  blocks: Buffer[]
}

interface BlockHeader {
  /** The block's number, or that of its first frame where blocks vary in size. */
  number: number
  frames: number
  channels: number
}

const STREAMINFO_END = 42
/** Sound may look like the start of a tag, but seldom. */
const MOST_TAGS = 8

function headerAt(bytes: Buffer, start: number): BlockHeader | undefined {
  const [size, rate, layout] = [bytes[start + 2] >> 4, bytes[start + 2] & 15, bytes[start + 3] >> 4]
  // The number is written as UTF-8 writes a character.
  const leadingOnes = Math.clz32(~(bytes[start + 4] << 24))
  let number = bytes[start + 4] & (0x7f >> leadingOnes)
  let at = start + 5
  for (; at < start + 4 + leadingOnes; at++) number = number * 64 + (bytes[at] & 63)
  let frames = size === 1 ? 192 : size < 6 ? 144 << size : 1 << size
  if (size === 6) frames = bytes[at++] + 1
  if (size === 7) frames = bytes[at++] * 256 + bytes[at++] + 1
  at += rate === 12 ? 1 : rate > 12 ? 2 : 0
  if (flacHeaderChecksum(bytes.subarray(start, at)) !== bytes[at]) return undefined
  return { number, frames, channels: layout < 8 ? layout + 1 : 2 }
}

function startOfSound(bytes: Buffer): number {
  let at = 4
  for (let isLast = false; !isLast; at += 4 + bytes.readUIntBE(at + 1, 3)) {
    if (at + 4 > bytes.length) return Infinity
    isLast = bytes[at] >= 0x80
  }
  return at
}

/** Whether only zeros or tags follow a block. With its checksum, it sums to 0. */
function endsTheSound(block: Buffer): boolean {
  const tags = [...block.toString('latin1').matchAll(/TAG|APETAGEX|LYRICSBEGIN|ID3/g)].slice(0, MOST_TAGS)
  return [block.length, ...tags.map(({ index }) => index)].some((end) => !flacBlockChecksum(block.subarray(0, end)))
}

export function readFlac(bytes: Buffer): FlacStream {
  const first = startOfSound(bytes)
  if (first > bytes.length) throw truncated('FLAC', 'it ends within its header')
  if ((bytes[4] & 0x7f) !== 0 || first < STREAMINFO_END) throw corrupt('FLAC', 'it does not begin with its stream info')
  const packed = bytes.readUInt32BE(18)
  const [sampleRate, channels, bitDepth] = [packed >>> 12, ((packed >> 9) & 7) + 1, ((packed >> 4) & 31) + 1]
  if (sampleRate === 0) throw corrupt('FLAC', 'it claims no sample rate')
  // An encoder that wrote to a pipe leaves this at 0.
  const stated = (packed & 15) * 2 ** 32 + bytes.readUInt32BE(22)
  const sizesVary = bytes[first + 1] & 1
  const sync = Buffer.of(0xff, 0xf8 | sizesVary)
  // A stream that was cut out of a longer one does not count from 0.
  let expected = headerAt(bytes, first)?.number
  const starts: number[] = []
  let frames = 0
  for (let at = first; at >= 0; at = bytes.indexOf(sync, at + 1)) {
    const header = headerAt(bytes, at)
    // Sound may look like a header, but hardly like the very one that is due.
    if (!header || header.number !== expected || header.channels !== channels) continue
    if (((bytes[at + 2] ^ bytes[first + 2]) & 15) !== 0 || ((bytes[at + 3] ^ bytes[first + 3]) & 15) !== 0) continue
    starts.push(at)
    frames += header.frames
    expected += sizesVary ? header.frames : 1
  }
  if (first < bytes.length && starts[0] !== first) throw corrupt('FLAC', 'its first block is damaged')
  if (frames < stated) throw truncated('FLAC', `it claims ${stated} samples, and is cut or damaged after ${frames}`)
  if (frames > stated && stated > 0) throw corrupt('FLAC', `it claims ${stated} samples and holds ${frames}`)
  if (bytes.includes('fLaC\0\0\0\x22', starts.at(-1) ?? first, 'latin1'))
    throw corrupt('FLAC', 'another file is joined to it')
  const standAlone = bytes[first + 2] & 15 && bytes[first + 3] & 14 && bytes[first + 4] === 0
  const header = standAlone ? undefined : Buffer.from(bytes.subarray(0, STREAMINFO_END)).fill(0x80, 4, 5)
  const blocks = starts.map((start, at) => bytes.subarray(start, starts[at + 1]))
  // With no length to fall short of, a block whose header is cut or damaged would pass for the end.
  if (stated === 0 && blocks.length > 0 && !endsTheSound(blocks.at(-1)!))
    throw truncated('FLAC', `it is cut or damaged in or after block ${blocks.length - 1}`)
  return { channels, frames, sampleRate, bitDepth, header, blocks }
}
