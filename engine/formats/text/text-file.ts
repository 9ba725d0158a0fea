import { crc32 } from 'node:zlib'
import type { TextEncoding } from '../../dataset/table-options.js'
import { BatchscopeError } from '../../errors/errors.js'
import { asBuffer } from '../../runtime/memory.js'
import { passingChunks, type ByteSource } from '../../storage/byte-source.js'
import { unsupportedError } from '../../storage/data-errors.js'
import type { DataFile } from '../../storage/file-ref.js'
import { cachedIndex } from '../../storage/cache/index-cache.js'
import { withBytes } from '../../storage/storage.js'
import { encodingOfSample, rivalOfWestern, sampleOf, textDecoder } from '../../storage/text.js'
import { derivedFile, unpacked } from '../../storage/cache/unpack.js'
import type { IndexContext } from '../format.js'

interface Survey {
  /** What it was saved as. */
  encoding: TextEncoding
  /** Where its text starts, past any byte-order mark. */
  start: number
  checksum: number
}

/** A file whose bytes read as UTF-8, whatever it was saved as. */
export type TextFile = DataFile & Survey

/** What is often found under a table's name. */
const OTHER_FORMATS: [RegExp, string][] = [
  [/^PK\cC\cD/, 'an Excel workbook or a zip archive'],
  [/^\xd0\xcf\cQ\xe0/, 'an old Excel workbook'],
  [/^(PAR1\cU|ARROW1\0)/, 'a Parquet or Arrow file'],
  [/^(BZh\d1AY|\xfd7zXZ|\(\xb5\/\xfd)/, 'compressed with bzip2, xz or zstd'],
  [/^\s*<(!doctype html|html)/i, 'a web page'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer, whose data was not fetched'],
  [/^(\xff\xfe|.\0)?\0\0/, 'binary data or UTF-32, which "dataset.encoding" does not offer'],
]

export function unclearError(file: string, cause: string, fix: string): BatchscopeError {
  return new BatchscopeError('FORMAT_AMBIGUOUS', `Cannot read ${file} for certain: ${cause}.\n${fix}`, { path: file })
}

const NAME_THE_ENCODING = 'Set "dataset.encoding" to what it was saved as, or save it again as UTF-8.'

const NOT_WESTERN = [
  /[\x80-\x9f]|([^\0-~\xa0])(?!\1)[^\0-~\xa0]{3}/, // other scripts
  /[ÂÃ][¡-¿]|â€|(\0[^\0]){3}/, // UTF-8 and UTF-16
  /[a-z][ŠŒŽŸ]|[a-z]{2}[³¹¿][a-z]|ì[a-z]|Ý[a-z]|ý[a-z]*ý/, // Mac Roman, Polish, Czech and Turkish
]
/** What only a wrong encoding gives. Any bytes decode as these three, so the decoder cannot object by itself. */
const GARBLED: Partial<Record<TextEncoding, RegExp>> = {
  'windows-1252': new RegExp(NOT_WESTERN.map(({ source }) => source).join('|')),
  'utf-16le': /\u0a00/,
  'utf-16be': /\u0a00/,
}

/** Turns one chunk after another into text, and ends when called with none. */
async function converter(
  file: string,
  encoding: TextEncoding,
  garbled?: RegExp,
): Promise<(chunk?: Uint8Array) => string> {
  const decoder = await textDecoder(encoding)
  const refusal = (cause: string): BatchscopeError => unclearError(file, cause, NAME_THE_ENCODING)
  return (chunk) => {
    let text: string
    try {
      text = decoder.decode(chunk, { stream: chunk !== undefined })
    } catch {
      throw refusal(`it is not valid ${encoding} text`)
    }
    const found = garbled?.exec(text)
    if (found) throw refusal(`read as ${encoding}, it holds ${JSON.stringify(found[0])}, which looks garbled`)
    return text
  }
}

async function* asUtf8(source: ByteSource, encoding: TextEncoding): AsyncGenerator<Uint8Array> {
  const convert = await converter(source.name, encoding)
  for await (const chunk of passingChunks(source)) yield Buffer.from(convert(chunk))
  yield Buffer.from(convert())
}

async function detectedEncoding(source: ByteSource): Promise<TextEncoding> {
  const sample = await sampleOf(passingChunks(source))
  const encoding = await encodingOfSample(sample)
  const rival = encoding === 'windows-1252' && (await rivalOfWestern(sample))
  if (rival) throw unclearError(source.name, `it looks more like ${rival} than windows-1252`, NAME_THE_ENCODING)
  return encoding
}

async function survey(source: ByteSource, chosen: TextEncoding | undefined): Promise<Survey> {
  const head = asBuffer(await source.read(0, Math.min(source.size, 256))).toString('latin1')
  const other = OTHER_FORMATS.find(([signature]) => signature.test(head))?.[1]
  if (other) throw unsupportedError(source.name, `it is ${other}`, 'Save the table as text in UTF-8.')
  const encoding = chosen ?? (await detectedEncoding(source))
  let [checksum, textBytes] = [0, 0]
  const convert = await converter(source.name, encoding, chosen ? undefined : GARBLED[encoding])
  for await (const chunk of passingChunks(source)) {
    checksum = crc32(chunk, checksum)
    textBytes += Buffer.byteLength(convert(chunk))
  }
  textBytes += Buffer.byteLength(convert())
  return { encoding, start: encoding === 'utf-8' ? source.size - textBytes : 0, checksum }
}

/** Unpacks gzip and converts other encodings, both through the cache folder. */
export async function openText(saved: DataFile, { options, report, warn }: IndexContext): Promise<TextFile> {
  const file = await unpacked(saved, report)
  const found = await cachedIndex({ kind: 'text-survey-2', files: [file], options: options.encoding }, () =>
    withBytes(file, (source) => survey(source, options.encoding)),
  )
  const { encoding } = found
  if (encoding === 'windows-1252' && !options.encoding) {
    warn(`${file.key} is not UTF-8, and was read as Windows-1252. If that is wrong, set "dataset.encoding".`)
  }
  const utf8 = encoding === 'utf-8' ? file : await derivedFile(file, encoding, (source) => asUtf8(source, encoding))
  return { ...utf8, ...found }
}
