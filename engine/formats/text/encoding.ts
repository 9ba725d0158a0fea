import { isUtf8 } from 'node:buffer'
import { crc32 } from 'node:zlib'
import type { TextEncoding } from '../../dataset/table-options.js'
import { BatchscopeError } from '../../errors/errors.js'
import { asBuffer } from '../../runtime/memory.js'
import type { ByteSource } from '../../storage/byte-source.js'
import { corruptError, unsupportedError } from '../../storage/data-errors.js'
import type { IndexContext } from '../format.js'
import type { DataFile } from '../../storage/file-ref.js'
import { cachedIndex } from '../../storage/index-cache.js'
import { readChunks, withBytes } from '../../storage/storage.js'
import { derivedFile, unpacked } from '../../storage/unpack.js'

/** A file whose bytes read as UTF-8, whatever it was saved as. */
export interface TextFile extends DataFile {
  encoding: TextEncoding
  checksum: number
}

interface Survey {
  encoding: TextEncoding
  guessed: boolean
  checksum: number
}

const UTF8_MARK = '\xef\xbb\xbf'
const NOT_TEXT: [RegExp, string][] = [
  [/^PK\cC\cD/, 'an Excel workbook or a zip archive'],
  [/^\xd0\xcf\cQ\xe0/, 'an old Excel workbook'],
  [/^(PAR1\cU|ARROW1\0)/, 'a Parquet or Arrow file'],
  [/^(BZh\d1AY|\xfd7zXZ|\(\xb5\/\xfd)/, 'compressed with bzip2, xz or zstd'],
  [/^(\xff\xfe\0\0|\0\0\xfe\xff)/, 'UTF-32 text'],
  [/^\s*<(!doctype html|html)/i, 'a web page'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer, whose data was not fetched'],
]
const UTF8_LETTER = /[\xc2-\xc5\xce-\xd1][\x80-\xbf]|[\xe2-\xe9][\x80-\xbf]{2}/g

export function unclearError(file: string, cause: string, fix: string): BatchscopeError {
  return new BatchscopeError('FORMAT_AMBIGUOUS', `Cannot read ${file} for certain: ${cause}.\n${fix}`, { path: file })
}

function utf16Order(head: string): TextEncoding | undefined {
  if (head.startsWith('\xff\xfe') || /^([^\0]\0){3}/.test(head)) return 'utf-16le'
  return head.startsWith('\xfe\xff') || /^(\0[^\0]){3}/.test(head) ? 'utf-16be' : undefined
}

/** The length of `bytes` without a last character that may go on in the next chunk. */
function wholeCharacters(bytes: Uint8Array): number {
  let end = bytes.length
  while (end > bytes.length - 3 && bytes[end - 1] >> 6 === 2) end--
  return bytes[end - 1] >= 0xc0 ? end - 1 : bytes.length
}

/** Western text has lone accented letters among ASCII. Other scripts have long runs, and UTF-8 has its own shape. */
async function checkWestern(source: ByteSource, marked: boolean): Promise<void> {
  const count = (text: string, pattern: RegExp): number => text.match(pattern)?.join('').length ?? 0
  let [high, inRuns, inUtf8] = [0, 0, 0]
  for await (const chunk of readChunks(source)) {
    const text = asBuffer(chunk).toString('latin1')
    high += count(text, /[\x80-\xff]+/g)
    inRuns += count(text, /[\x80-\xff]{3,}|(?:[\x80-\x9f][^]){3,9}/g)
    inUtf8 += count(text, UTF8_LETTER)
  }
  if (marked || inUtf8 > high / 2) {
    const cause = 'it is UTF-8 in most places, but some bytes are not'
    throw unclearError(source.name, cause, 'Save it again as UTF-8, or set "dataset.encoding".')
  }
  if (inRuns > high / 2 || inUtf8 > high / 10) {
    const fix = 'Set "dataset.encoding" to what it was saved as, such as "windows-1251", "shift_jis" or "gb18030".'
    throw unclearError(source.name, 'its encoding is not UTF-8, and does not look like Windows-1252', fix)
  }
}

async function survey(source: ByteSource, chosen: TextEncoding | undefined): Promise<Survey> {
  const head = asBuffer(await source.read(0, Math.min(source.size, 4096))).toString('latin1')
  const known = chosen ?? utf16Order(head)
  const binary = !known && head.split('\0').length > 8 + head.length / 16 ? 'binary data' : undefined
  const other = NOT_TEXT.find(([signature]) => signature.test(head))?.[1] ?? binary
  if (other) throw unsupportedError(source.name, `it is ${other}`, 'Save the table as text in UTF-8.')
  let checksum = 0
  let valid = true
  for (let at = 0; at < source.size;) {
    const read = await source.read(at, Math.min(2 ** 20, source.size - at))
    const chunk = at + read.length < source.size ? read.subarray(0, wholeCharacters(read)) : read
    checksum = crc32(chunk, checksum)
    valid &&= isUtf8(chunk)
    at += chunk.length
  }
  if (known === 'utf-8' && !valid) throw notEncodedAs(source.name, known)
  if (known || valid) return { encoding: known ?? 'utf-8', guessed: false, checksum }
  await checkWestern(source, head.startsWith(UTF8_MARK))
  return { encoding: 'windows-1252', guessed: true, checksum }
}

function notEncodedAs(file: string, encoding: TextEncoding): BatchscopeError {
  return corruptError(file, `it is not valid ${encoding} text`, 'Set "dataset.encoding" to what it was saved as.')
}

async function* transcode(source: ByteSource, encoding: TextEncoding): AsyncGenerator<Uint8Array> {
  const decoder = new TextDecoder(encoding, { fatal: true })
  const decode = (chunk?: Uint8Array): Buffer => {
    let text: string
    try {
      // Without `stream`, Node 20 decodes Windows-1252 as Latin-1.
      text = decoder.decode(chunk, { stream: chunk !== undefined })
    } catch {
      throw notEncodedAs(source.name, encoding)
    }
    // Node's decoder lacks the syllables that Windows added, and gives a control character and a letter for each.
    if (encoding === 'euc-kr' && /[\x80-\x9f]/.test(text)) {
      throw unsupportedError(source.name, 'it has Korean syllables from Windows code page 949', 'Save it as UTF-8.')
    }
    return Buffer.from(text)
  }
  for await (const chunk of readChunks(source)) yield decode(chunk)
  yield decode()
}

/** Unpacks gzip and converts other encodings, both through the cache folder. */
export async function openText(saved: DataFile, { options, report, warn }: IndexContext): Promise<TextFile> {
  const file = await unpacked(saved, report)
  const { encoding, guessed, checksum } = await cachedIndex(
    { kind: 'text-encoding-1', files: [file], options: options.encoding },
    () => withBytes(file, (source) => survey(source, options.encoding)),
  )
  if (guessed) warn(`${file.key} is not UTF-8, and was read as Windows-1252. If that is wrong, set "dataset.encoding".`)
  const utf8 = encoding === 'utf-8' ? file : await derivedFile(file, encoding, (source) => transcode(source, encoding))
  return { ...utf8, encoding, checksum }
}

/** The offset of the text, past any byte-order mark. */
export async function textStart(source: ByteSource): Promise<number> {
  const head = asBuffer(await source.read(0, Math.min(source.size, UTF8_MARK.length)))
  return head.toString('latin1') === UTF8_MARK ? UTF8_MARK.length : 0
}
