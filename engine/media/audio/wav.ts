import { Clip } from '../../tensor/clip.js'
import { Tensor } from '../../tensor/tensor.js'
import { hasText } from '../bytes.js'
import { corrupt, truncated, unsupported } from '../problems.js'
import type { AudioFile, AudioInfo } from './file.js'

interface WavInfo extends AudioInfo {
  /** The bits that each sample takes up in the file. */
  bitDepth: number
  encoding: 'integer' | 'float'
}

type Format = Omit<WavInfo, 'frames'> & { hasSpareByte: boolean }
type SampleReader = (data: Buffer, offset: number) => number

const READERS: Record<WavInfo['encoding'], Partial<Record<number, SampleReader>>> = {
  integer: {
    8: (data, offset) => (data[offset] - 128) / 2 ** 7,
    16: (data, offset) => (((data[offset + 1] << 24) >> 16) | data[offset]) / 2 ** 15,
    24: (data, offset) => data.readIntLE(offset, 3) / 2 ** 23,
    32: (data, offset) => data.readInt32LE(offset) / 2 ** 31,
  },
  float: {
    32: (data, offset) => data.readFloatLE(offset),
    64: (data, offset) => data.readDoubleLE(offset),
  },
}

const INTEGER = 1
const FLOAT = 3
const EXTENSIBLE = 0xfffe
const COMPRESSIONS: Partial<Record<number, string>> = { 2: 'ADPCM', 6: 'A-law', 7: 'µ-law', 17: 'ADPCM', 85: 'MP3' }
/** What a program that wrote to a pipe leaves as the length, since it could not go back to fill it in. */
const STREAMED_LENGTHS = [0xffffffff, 0x7fffffff, 0x7ffff000]
const PLAIN_WAV = 'PCM or float WAV'

function readFormat(chunk: Buffer): Format {
  if (chunk.length < 16) throw corrupt('WAV', 'its format chunk is too short')
  const extensible = chunk.readUInt16LE(0) === EXTENSIBLE
  if (extensible && chunk.length < 40) throw corrupt('WAV', 'its extensible format chunk is too short')
  const tag = chunk.readUInt16LE(extensible ? 24 : 0)
  if (tag !== INTEGER && tag !== FLOAT) {
    throw unsupported(`WAV with ${COMPRESSIONS[tag] ?? `type ${tag}`} compression`, PLAIN_WAV)
  }
  const channels = chunk.readUInt16LE(2)
  const sampleRate = chunk.readUInt32LE(4)
  if (channels === 0 || sampleRate === 0) throw corrupt('WAV', 'it claims no channels or no sample rate')
  const bitDepth = (chunk.readUInt16LE(12) / channels) * 8
  const usedBits = chunk.readUInt16LE(14)
  if (bitDepth % 8 !== 0 || usedBits === 0 || usedBits > bitDepth) {
    throw corrupt('WAV', `its frame size does not fit ${channels} channels of ${usedBits} bits`)
  }
  const spareBytes = extensible ? 0 : Math.floor((bitDepth - usedBits) / 8)
  if (spareBytes > 0 && !(tag === INTEGER && bitDepth === 32 && usedBits === 24)) {
    throw unsupported(`WAV with ${usedBits}-bit samples in ${bitDepth} bits and no extensible header`, PLAIN_WAV)
  }
  return { channels, sampleRate, bitDepth, encoding: tag === FLOAT ? 'float' : 'integer', hasSpareByte: spareBytes > 0 }
}

/** Without an extensible header, only the data can tell at which end of its four bytes a 24-bit sample lies. */
function readerOfPadded(data: Buffer): SampleReader | undefined {
  if (data.every((byte, at) => at % 4 !== 0 || byte === 0)) return READERS.integer[32]
  if (data.every((byte, at) => at % 4 !== 3 || byte === 0 || byte === 0xff)) return READERS.integer[24]
  throw unsupported('WAV that claims 24-bit samples and holds 32-bit ones', PLAIN_WAV)
}

/** A recorder that was stopped early leaves a data length of 0 before its frames. Only chunks follow an empty clip. */
function holdsOnlyChunks(bytes: Buffer, start: number): boolean {
  let offset = start
  while (offset + 8 <= bytes.length && /^[\w ]{4}$/.test(bytes.toString('latin1', offset, offset + 4))) {
    const length = bytes.readUInt32LE(offset + 4)
    offset += 8 + length
    if (length % 2 === 1 && offset < bytes.length) offset++
  }
  return offset === bytes.length
}

function locate(bytes: Buffer): { info: WavInfo; data: Buffer; read: SampleReader } {
  let format: Format | undefined
  let data: Buffer | undefined
  for (let offset = 12; !format || !data;) {
    if (offset + 8 > bytes.length) throw truncated('WAV', `it has no ${format ? 'data' : 'format'} chunk`)
    const isData = hasText(bytes, 'data', offset)
    const length = bytes.readUInt32LE(offset + 4)
    const unfinished = isData && length === 0 && !holdsOnlyChunks(bytes, offset + 8)
    const chunk = bytes.subarray(offset + 8, unfinished ? undefined : offset + 8 + length)
    if (chunk.length < length && !(isData && STREAMED_LENGTHS.includes(length))) {
      throw truncated('WAV', `a chunk claims ${length} bytes and holds ${chunk.length}`)
    }
    if (isData) data = chunk
    if (hasText(bytes, 'fmt ', offset)) format = readFormat(chunk)
    offset += 8 + length
    // An odd chunk should be followed by a byte of padding, which some writers forget.
    if (length % 2 === 1 && !/^[a-z]/i.test(bytes.toString('latin1', offset, offset + 1))) offset++
  }
  const { hasSpareByte, ...stated } = format
  const read = hasSpareByte ? readerOfPadded(data) : READERS[format.encoding][format.bitDepth]
  if (!read) throw unsupported(`${format.bitDepth}-bit ${format.encoding} WAV`, PLAIN_WAV)
  const frames = Math.floor(data.length / ((format.channels * format.bitDepth) / 8))
  return { info: { ...stated, frames }, data, read }
}

/** Scales as torchaudio and soundfile do. */
function decode({ channels, frames, bitDepth, sampleRate }: WavInfo, data: Buffer, read: SampleReader): Clip {
  const clip = new Clip(Tensor.zeros('float32', [channels, frames]), sampleRate)
  const values = clip.data
  const size = bitDepth / 8
  for (let channel = 0, to = 0; channel < channels; channel++) {
    for (let frame = 0; frame < frames; frame++) values[to++] = read(data, (frame * channels + channel) * size)
  }
  return clip
}

export function openWav(bytes: Buffer): AudioFile {
  const { info, data, read } = locate(bytes)
  return { ...info, decode: () => decode(info, data, read) }
}
