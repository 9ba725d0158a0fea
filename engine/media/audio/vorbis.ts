import type { OggVorbisDecoder } from '@wasm-audio-decoders/ogg-vorbis'
import type { Clip } from '../../tensor/clip.js'
import { corrupt } from '../problems.js'
import { checkLength, joinChannels, type AudioFile, type AudioInfo } from './file.js'
import { checkDecoded, strictly } from './library.js'
import { splitHeaders, type OggPage } from './ogg.js'

type LibraryPages = Parameters<OggVorbisDecoder['decodeOggPages']>[0]

const IDENTIFICATION_BYTES = 30

async function decode([identification, , setup]: Buffer[], sound: OggPage[], info: AudioInfo): Promise<Clip> {
  // Its packets bound its length, whatever it claims: each gives at most half a long block.
  const packets = sound.reduce((count, page) => count + page.packets.length, 0)
  checkLength('Vorbis', { ...info, frames: Math.min(info.frames, packets << ((identification[28] >> 4) - 1)) })
  const decoder = new (await import('@wasm-audio-decoders/ogg-vorbis')).OggVorbisDecoder()
  await decoder.ready
  // The library takes pages as its own parser gives them, and reads only these members.
  const decodePages = (pages: OggPage[]): ReturnType<typeof strictly> => {
    const codecFrames = pages.flatMap((page) => page.packets.map((data) => ({ data, header: { vorbisSetup: setup } })))
    const given = [{ data: identification, codecFrames }] as unknown as LibraryPages
    return strictly('Vorbis', () => decoder.decodeOggPages(given))
  }
  if (sound.length === 0) return joinChannels([], info)
  const opening = await decodePages(sound.slice(0, 1))
  const rest = await decodePages(sound.slice(1))
  // A clip cut from a longer stream begins late, which the first page's end tells. Like libsndfile, this trims no start.
  const begin = Math.max(0, sound[0].granule - opening.samplesDecoded)
  checkDecoded('Vorbis', opening.samplesDecoded + rest.samplesDecoded, info.frames - begin)
  const channels = opening.channelData.map((samples, channel) => {
    const whole = new Float32Array(opening.samplesDecoded + rest.samplesDecoded)
    whole.set(samples)
    whole.set(rest.channelData[channel], samples.length)
    return whole
  })
  if (begin > info.frames) throw corrupt('Vorbis', 'it ends before it begins')
  return joinChannels(channels, { ...info, frames: info.frames - begin })
}

/** Only decoding shows that a stream begins late, so until then `frames` counts from 0. */
export function openVorbis(pages: OggPage[]): AudioFile {
  const { headers, sound } = splitHeaders(pages, 3)
  const [identification] = headers
  if (identification.length < IDENTIFICATION_BYTES) throw corrupt('Vorbis', 'its header is too short')
  const frames = sound.at(-1)?.granule ?? 0
  const info = { channels: identification[11], frames, sampleRate: identification.readUInt32LE(12) }
  if (info.channels === 0 || info.sampleRate === 0 || frames < 0)
    throw corrupt('Vorbis', 'it claims no channels, no sample rate or no length')
  return { ...info, decode: () => decode(headers, sound, info) }
}
