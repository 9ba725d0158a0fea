import { isAscii } from 'node:buffer'
import type { TextDecoder } from '@exodus/bytes/encoding.js'
import type { TextEncoding } from '../dataset/table-options.js'

type Decoder = InstanceType<typeof TextDecoder>
type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>

const SAMPLE_BYTES = 2 ** 16
/** What is read with no setting, by the detector's names. Among more, its choice is no better than chance on a table. */
const ENCODINGS: Partial<Record<string, TextEncoding>> = {
  'utf-8': 'utf-8',
  'utf-16-le': 'utf-16le',
  'utf-16-be': 'utf-16be',
  cp1252: 'windows-1252',
}

/** Latin alphabets whose letters are other letters in Windows-1252, such as Hungarian's ő and õ. */
const RIVALS: Partial<Record<string, TextEncoding>> = {
  cp1250: 'windows-1250',
  cp1254: 'windows-1254',
  'mac-roman': 'macintosh',
}
/** Below these, the detector's confidence and its lead are chance. */
const [LEAST_CONFIDENCE, LEAST_LEAD] = [0.03, 0.002]

/** The detector reads only a little, so it starts where plain ASCII ends. */
export async function sampleOf(chunks: Chunks): Promise<Uint8Array> {
  let sample = Buffer.alloc(0)
  for await (const chunk of chunks) {
    if (sample.length === 0 && isAscii(chunk) && !chunk.includes(0)) continue
    const start = sample.length > 0 ? 0 : chunk.findIndex((byte) => byte === 0 || byte > 127) & ~1
    sample = Buffer.concat([sample, chunk.subarray(start)])
    if (sample.length >= SAMPLE_BYTES) break
  }
  return sample.subarray(0, SAMPLE_BYTES)
}

/** Its tables are large, and many datasets have no text. */
const decoders = (): Promise<typeof import('@exodus/bytes/encoding.js')> => import('@exodus/bytes/encoding.js')

export async function encodingOfSample(sample: Uint8Array): Promise<TextEncoding> {
  if (sample.length === 0) return 'utf-8'
  const { chardet } = await import('jschardet')
  const { encoding } = chardet.detect(sample, { includeEncodings: Object.keys(ENCODINGS), compatNames: false })
  return (await decoders()).getBOMEncoding(sample) ?? ENCODINGS[encoding!] ?? 'utf-8'
}

export async function encodingOf(chunks: Chunks): Promise<TextEncoding> {
  return encodingOfSample(await sampleOf(chunks))
}

/** The encoding, if any, that the detector clearly prefers for a sample that also reads as Windows-1252. */
export async function rivalOfWestern(sample: Uint8Array): Promise<TextEncoding | undefined> {
  const { chardet } = await import('jschardet')
  const includeEncodings = ['cp1252', ...Object.keys(RIVALS)]
  const ranked = chardet.detectAll(sample, { includeEncodings, compatNames: false, ignoreThreshold: true })
  const western = ranked.find(({ encoding }) => encoding === 'cp1252')?.confidence ?? 0
  const rival = RIVALS[ranked[0].encoding!]
  if (!rival || western < LEAST_CONFIDENCE || ranked[0].confidence < western + LEAST_LEAD) return undefined
  const { TextDecoder } = await decoders()
  return new TextDecoder(rival).decode(sample) === new TextDecoder('windows-1252').decode(sample) ? undefined : rival
}

/** Drops a byte-order mark, and throws a TypeError at bytes that are not of the encoding. */
export async function textDecoder(encoding: TextEncoding): Promise<Decoder> {
  const { TextDecoder } = await decoders()
  return new TextDecoder(encoding, { fatal: true })
}

/** The text of a small file that a person may have saved from any editor. */
export async function decodeText(bytes: Uint8Array): Promise<string> {
  return (await textDecoder(await encodingOf([bytes]))).decode(bytes)
}
