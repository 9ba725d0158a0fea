import { asBuffer } from '../../runtime/memory.js'
import { hasText } from '../bytes.js'
import { truncated, unrecognised, unsupported } from '../problems.js'
import { READABLE, type AudioFile } from './file.js'
import { openFlac } from './flac.js'
import { openMp3 } from './mp3.js'
import { readOgg } from './ogg.js'
import { openOpus } from './opus.js'
import { openVorbis } from './vorbis.js'
import { openWav } from './wav.js'

const FOREIGN_FORMATS: [RegExp, string][] = [
  [/^FORM/, 'AIFF'],
  [/^RF64/, 'RF64'],
  [/^RIFX/, 'Big-endian WAV'],
  [/^NIST_1A/, 'NIST SPHERE'],
  [/^(\xff[\xf0\xf1\xf8\xf9]|[^]{4}ftyp)/, 'AAC or MP4'],
  [/^.E\xdf\xa3/, 'WebM or Matroska'],
]

/** Taggers put ID3 before any kind of file, and some leave zeros after it. */
function withoutId3(bytes: Buffer): Buffer {
  let start = 0
  while (hasText(bytes, 'ID3', start)) {
    const hasFooter = bytes[start + 5] & 0x10
    start += bytes.subarray(start + 6, start + 10).reduce((size, byte) => size * 128 + byte, 0) + (hasFooter ? 20 : 10)
    while (bytes[start] === 0) start++
    if (start >= bytes.length) throw truncated('audio', 'it ends within its tags')
  }
  return bytes.subarray(start)
}

function openOgg(bytes: Buffer): AudioFile {
  const pages = readOgg(bytes)
  const [header = Buffer.alloc(0)] = pages[0].packets
  if (hasText(header, '\x01vorbis')) return openVorbis(pages)
  if (hasText(header, 'OpusHead')) return openOpus(pages)
  throw unsupported('Ogg that holds neither Vorbis nor Opus', READABLE)
}

/** Goes by a file's content, whatever its name. */
export function openAudio(encoded: Uint8Array): AudioFile {
  const bytes = withoutId3(asBuffer(encoded))
  if (hasText(bytes, 'RIFF') && hasText(bytes, 'WAVE', 8)) return openWav(bytes)
  if (hasText(bytes, 'fLaC')) return openFlac(bytes)
  if (hasText(bytes, 'OggS')) return openOgg(bytes)
  const foreign = FOREIGN_FORMATS.find(([start]) => start.test(bytes.toString('latin1', 0, 8)))
  if (foreign) throw unsupported(`${foreign[1]} audio`, READABLE)
  if (bytes[0] === 0xff && bytes[1] >= 0xe0) return openMp3(bytes)
  throw unrecognised(encoded, 'WAV, FLAC, MP3, Ogg Vorbis or Opus audio')
}
