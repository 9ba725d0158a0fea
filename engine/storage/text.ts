import { isAscii } from 'node:buffer'
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js'
import type { TextEncoding } from '../dataset/table-options.js'
import { asBuffer } from '../runtime/memory.js'

type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>

const SAMPLE_BYTES = 2 ** 14
/** The encodings that are read with no setting, by the detector's names. */
const TRUSTED: Partial<Record<string, TextEncoding>> = {
  'utf-8': 'utf-8',
  'utf-16-le': 'utf-16le',
  'utf-16-be': 'utf-16be',
  cp1252: 'windows-1252',
}
/** Other scripts. Other Latin encodings are left out, for in a short file a name such as José fits them as well. */
const SUSPECTED = ['cp1251', 'cp932', 'cp949', 'gb18030', 'big5']

/** The detector reads only a little, so it gets the parts that are not plain ASCII, wherever they lie. */
async function sampleOf(chunks: Chunks): Promise<Buffer> {
  let sample = ''
  for await (const chunk of chunks) {
    if (isAscii(chunk) && !chunk.includes(0)) continue
    sample += asBuffer(chunk).toString('latin1')
    // The start is blanked, or a header such as "BMI" would pass for a picture's signature. UTF-16 needs even cuts.
    const shortened = (plain: string, at: number): string =>
      (at ? plain.slice(0, 6) : '  ') + plain.slice(-6 - (plain.length % 2))
    sample = sample.replace(/^[\t-~]{2,}|[\t-~]{16,}/g, shortened)
    if (sample.length >= SAMPLE_BYTES) break
  }
  // In so short a sample, a NUL that pads some text would pass for UTF-16.
  return Buffer.from(sample.replace(/(?<=[\t-\xff]{2})\0/g, ' '), 'latin1')
}

/** What the libraries take the text to be. In doubt it is UTF-8, which other bytes cannot be misread as. */
export async function encodingOf(chunks: Chunks): Promise<TextEncoding> {
  const sample = await sampleOf(chunks)
  if (sample.length === 0) return 'utf-8'
  const { detectAll } = (await import('jschardet')).chardet
  const ranked = detectAll(sample, {
    includeEncodings: [...Object.keys(TRUSTED), ...SUSPECTED],
    ignoreThreshold: true,
    compatNames: false,
  })
  const likely = ranked.filter(({ confidence }) => confidence >= ranked[0].confidence / 2)
  return getBOMEncoding(sample) ?? likely.map(({ encoding }) => TRUSTED[encoding!]).find(Boolean) ?? 'utf-8'
}

/** Drops a byte-order mark, and throws a TypeError at bytes that are not of the encoding. */
export function textDecoder(encoding: TextEncoding = 'utf-8'): InstanceType<typeof TextDecoder> {
  return new TextDecoder(encoding, { fatal: true })
}

/** The text of a small file that a person may have saved from any editor. Throws where it is in doubt. */
export async function decodeText(bytes: Uint8Array): Promise<string> {
  return textDecoder(await encodingOf([bytes])).decode(bytes)
}
