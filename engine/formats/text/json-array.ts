import type { ByteSource } from '../../storage/byte-source.js'
import { derivedFile } from '../../storage/cache/unpack.js'
import { corruptError, truncatedError, unsupportedError } from '../../storage/data-errors.js'
import { readChunks, withBytes } from '../../storage/storage.js'
import { LINE_FEED } from './records.js'
import type { TextFile } from './text-file.js'

export const HOW_TO_SAVE_RECORDS =
  'Save one array of objects, or one object on each line, as pandas does with to_json(orient="records").'

const [QUOTE, COMMA, BACKSLASH, SPACE, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('",\\ []{}')
const IS_SYNTAX = new Uint8Array(256).map((_, byte) => Number('"\\[]{}\n\r'.includes(String.fromCharCode(byte))))
const HEAD_BYTES = 4096

interface Place {
  depth: number
  records: number
  inString: boolean
  escaped: boolean
  closed: boolean
  awaitsRecord: boolean
}

function misplaced(file: string, byte: number, records: number): Error {
  const cause = `its array has "${String.fromCharCode(byte)}" ${records > 0 ? `after record ${records}` : 'at its start'}`
  return (records > 0 ? corruptError : unsupportedError)(file, cause, HOW_TO_SAVE_RECORDS)
}

/** Steps to the end of a record or of the chunk, and turns the line breaks between its values into spaces. */
function passRecord(chunk: Uint8Array, at: number, place: Place): number {
  let { depth, inString, escaped } = place
  for (; at < chunk.length && depth > 1; at++) {
    const byte = chunk[at]
    if (escaped) escaped = false
    else if (!IS_SYNTAX[byte]) continue
    else if (byte === QUOTE) inString = !inString
    else if (inString) escaped = byte === BACKSLASH
    else if (byte === OPEN_OBJECT || byte === OPEN_LIST) depth++
    else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) depth--
    else if (byte !== BACKSLASH) chunk[at] = SPACE
  }
  place.depth = depth
  place.inString = inString
  place.escaped = escaped
  return at
}

/** Rewrites a chunk in place, and moves `place` on. */
function rewrite(chunk: Uint8Array, place: Place, file: string): Uint8Array {
  let length = 0
  for (let at = 0; at < chunk.length;) {
    const start = at
    const { depth, records, awaitsRecord } = place
    if (depth > 1) at = passRecord(chunk, at, place)
    else {
      const byte = chunk[at++]
      if (depth === 1 && byte === (awaitsRecord ? OPEN_OBJECT : COMMA)) {
        place.awaitsRecord = !awaitsRecord
        if (awaitsRecord) {
          place.depth = 2
          place.records++
          at = passRecord(chunk, at, place)
        } else chunk[start] = LINE_FEED
      } else {
        if (depth === 0 && byte === OPEN_LIST && !place.closed) place.depth = 1
        else if (depth === 1 && byte === CLOSE_LIST && !(awaitsRecord && records > 0))
          Object.assign(place, { depth: 0, closed: true })
        else if (byte > SPACE) throw misplaced(file, byte, records)
        continue
      }
    }
    if (length < start) chunk.copyWithin(length, start, at)
    length += at - start
  }
  return chunk.subarray(0, length)
}

/** Puts each element on a line of its own. Only the array is checked here: each line is parsed afterwards. */
async function* elementLines(source: ByteSource, start: number): AsyncGenerator<Uint8Array> {
  const place = { depth: 0, records: 0, inString: false, escaped: false, closed: false, awaitsRecord: true }
  for await (const chunk of readChunks(source, start)) yield rewrite(chunk, place, source.name)
  if (!place.closed) throw truncatedError(source.name, `its array is never closed, and ends at record ${place.records}`)
}

/** A file that is one JSON array, as JSON Lines in the cache folder. Undefined for any other file. */
export async function arrayAsLines(file: TextFile): Promise<TextFile | undefined> {
  const head = await withBytes(file, (source) => source.read(file.start, Math.min(file.size - file.start, HEAD_BYTES)))
  if (head.find((byte) => byte > SPACE) !== OPEN_LIST) return undefined
  const lines = await derivedFile(file, `lines in ${file.encoding}`, (source) => elementLines(source, file.start))
  return { ...lines, start: 0 }
}
