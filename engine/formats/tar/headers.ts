import { isUtf8 } from 'node:buffer'
import { BatchscopeError } from '../../errors/errors.js'
import { formatBytes, formatCount } from '../../errors/wording.js'
import { asBuffer } from '../../runtime/memory.js'
import type { ByteSource } from '../../storage/byte-source.js'
import { corruptError, misnamedError, truncatedError, unsupportedError } from '../../storage/data-errors.js'
import { limitError, LIMITS } from '../../storage/limits.js'
import { readChunks } from '../../storage/storage.js'

export const BLOCK = 512
/** An archive ends with two blocks of zeros, and then more of them up to a whole record. */
const END_BYTES = 2 * BLOCK
const USUAL_RECORD = 20 * BLOCK
const CHECKSUM = { start: 148, end: 156 }

export interface TarEntry {
  name: string
  type: 'file' | 'folder' | 'hardLink' | 'symbolicLink' | 'other'
  /** Where its content starts. */
  offset: number
  size: number
  linkTarget: string
}

const TYPES: Partial<Record<string, TarEntry['type']>> = {
  '\0': 'file',
  '0': 'file',
  '7': 'file',
  '1': 'hardLink',
  '2': 'symbolicLink',
  '5': 'folder',
  D: 'folder',
}

/** Links, devices, folders and pipes have no content, whatever size their headers give. */
const WITHOUT_CONTENT = '123456'
/** GNU's long name and long link, and PAX's headers for the next entry and for all. */
const EXTENSIONS = 'LKxXg'

/** Spelled with stand-ins, two names could become one, and their files one sample. */
function nameAt(file: string, bytes: Buffer, start = 0, end = bytes.length): string {
  const field = bytes.subarray(start, end)
  const terminator = field.indexOf(0)
  const name = terminator < 0 ? field : field.subarray(0, terminator)
  if (isUtf8(name)) return name.toString()
  throw misnamedError(file, [name.toString()])
}

/** Octal text, or GNU's base 256 for sizes from 8 GiB. NaN when it is neither. */
function numberAt(header: Buffer, start: number, end: number): number {
  if (header[start] === 0x80) return header.subarray(start + 1, end).reduce((value, byte) => value * 256 + byte, 0)
  const digits = /^ *([0-7]*) *(\0|$)/.exec(header.toString('latin1', start, end))?.[1]
  return digits === undefined ? NaN : parseInt(digits || '0', 8)
}

/** Old programs summed the bytes as signed. */
function checksumMatches(header: Buffer): boolean {
  let [sum, highBytes] = [0, 0]
  for (let at = 0; at < BLOCK; at++) {
    const byte = at >= CHECKSUM.start && at < CHECKSUM.end ? 0x20 : header[at]
    sum += byte
    highBytes += byte >> 7
  }
  return [sum, sum - 256 * highBytes].includes(numberAt(header, CHECKSUM.start, CHECKSUM.end))
}

/** How far the next header is, going by this one alone. Undefined for a block that is no header. */
export function entryLength(header: Buffer): number | undefined {
  if (!checksumMatches(header)) return undefined
  const size = WITHOUT_CONTENT.includes(String.fromCharCode(header[156])) ? 0 : numberAt(header, 124, 136)
  return BLOCK + Math.ceil(size / BLOCK) * BLOCK || undefined
}

/** Records are `LENGTH KEY=VALUE\n`, where the length counts itself. */
function readPaxRecords(file: string, body: Buffer, into: Map<string, string>): void {
  for (let at = 0; at < body.length && body[at] !== 0;) {
    const digits = /^(\d{1,8}) /.exec(body.toString('latin1', at, at + 9))?.[1] ?? ''
    const end = at + Number(digits)
    const equals = body.indexOf('=', at)
    if (equals < 0 || equals >= end || body[end - 1] !== 0x0a) throw corruptError(file, 'a PAX header is damaged')
    const key = body.toString('latin1', at + digits.length + 1, equals)
    // Other records, such as extended attributes, may hold any bytes.
    into.set(key, ['path', 'linkpath', 'size'].includes(key) ? nameAt(file, body, equals + 1, end - 1) : '')
    at = end
  }
}

function nameIn(file: string, header: Buffer): string {
  // GNU headers keep other things where ustar has its prefix.
  const prefix = header.toString('latin1', 257, 263) === 'ustar\0' ? nameAt(file, header, 345, 500) : ''
  return (prefix && `${prefix}/`) + nameAt(file, header, 0, 100)
}

/** The first block from `start` that is not all zeros, or else the end of the file. */
async function skipZeros(source: ByteSource, start: number): Promise<number> {
  let position = start
  for await (const chunk of readChunks(source, start, source.size, 128 * BLOCK)) {
    const found = chunk.findIndex((byte) => byte !== 0)
    if (found >= 0) return position + found - (found % BLOCK)
    position += chunk.length
  }
  return position
}

/** Whether `zeros` bytes can be the end of an archive of `length`. More are a hole, as an unfinished download leaves. */
function isEndMarker(zeros: number, length: number): boolean {
  let record = BLOCK
  while (length % (2 * record) === 0) record *= 2
  return zeros < END_BYTES + Math.max(USUAL_RECORD, record)
}

/** Walks a tar file by seeking from header to header, so that no content is read. */
export async function* tarEntries(source: ByteSource, warn: (problem: string) => void): AsyncGenerator<TarEntry> {
  const file = source.name
  const header = Buffer.alloc(BLOCK)
  const overrides = new Map<string, string>()
  let ended = false
  let archiveStart = 0
  if (source.size === 0) throw truncatedError(file, 'it is empty')
  for (let position = 0; position < source.size;) {
    if (position + BLOCK > source.size) throw truncatedError(file, 'it ends inside a tar header')
    await source.read(position, BLOCK, header)
    if (header[0] === 0 && header.every((byte) => byte === 0)) {
      ended = true
      const next = await skipZeros(source, position)
      const zeros = next - position
      const length = next - archiveStart
      // Zeros with more to follow must be just what a program writes, or a member's header was lost among them.
      const isPadded = zeros === END_BYTES || (zeros > END_BYTES && length % (4 * BLOCK) === 0)
      if (!isEndMarker(zeros, length) || (next < source.size && !isPadded)) {
        throw corruptError(
          file,
          `it has ${formatBytes(zeros)} of zeros at byte ${formatCount(position)}, where members should be`,
        )
      }
      position = archiveStart = next
      continue
    }
    const flag = String.fromCharCode(header[156])
    const isExtension = EXTENSIONS.includes(flag)
    const paxSize = isExtension ? undefined : overrides.get('size')
    const claimed = paxSize ? Number(/^\d+$/.exec(paxSize)?.[0]) : numberAt(header, 124, 136)
    if (!checksumMatches(header) || Number.isNaN(claimed)) {
      throw corruptError(
        file,
        position === 0 ? 'it is not a tar file' : `the tar header at byte ${formatCount(position)} is damaged`,
      )
    }
    if (ended) warn('is several archives joined. All of them are read')
    ended = false
    // The header's own copy of a long name may be cut inside a character.
    const name = isExtension ? 'an extended header' : overrides.get('path') || nameIn(file, header)
    const [offset, size] = [position + BLOCK, WITHOUT_CONTENT.includes(flag) ? 0 : claimed]
    if (offset + size > source.size) {
      throw truncatedError(
        file,
        `${name} claims ${formatCount(size)} bytes, and ${formatCount(source.size - offset)} are there`,
      )
    }
    position = offset + Math.ceil(size / BLOCK) * BLOCK
    if (isExtension) {
      if (size > LIMITS.shortHeaderBytes) {
        throw limitError(file, `an extended tar header is over the limit of ${formatBytes(LIMITS.shortHeaderBytes)}`)
      }
      const body = asBuffer(await source.read(offset, size))
      if (flag === 'L' || flag === 'K') overrides.set(flag === 'L' ? 'path' : 'linkpath', nameAt(file, body))
      else if (flag !== 'g') readPaxRecords(file, body, overrides)
      continue
    }
    if (flag === 'S' || flag === 'M' || [...overrides.keys()].some((key) => key.startsWith('GNU.sparse.'))) {
      throw unsupportedError(file, `${name} is a sparse or multi-volume member`, 'Pack it again as one plain tar file.')
    }
    const type = name.endsWith('/') && TYPES[flag] === 'file' ? 'folder' : (TYPES[flag] ?? 'other')
    yield { name, type, offset, size, linkTarget: overrides.get('linkpath') || nameAt(file, header, 157, 257) }
    overrides.clear()
  }
  if (overrides.size > 0) throw truncatedError(file, 'it ends after an extended tar header')
  if (ended) return
  const message =
    `Cannot read ${file}: it is truncated (it has no end marker).\n` +
    'Download or copy it again. If it is whole, add the marker: truncate -s +1024 FILE, before any gzip.'
  throw new BatchscopeError('DATA_TRUNCATED', message, { path: file })
}
