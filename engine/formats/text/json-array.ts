import type { ByteSource } from '../../storage/byte-source.js'
import { derivedFile } from '../../storage/cache/unpack.js'
import { corruptError, truncatedError, unsupportedError } from '../../storage/data-errors.js'
import { readChunks, withBytes } from '../../storage/storage.js'
import { CARRIAGE_RETURN, LINE_FEED } from './records.js'
import type { TextFile } from './text-file.js'

export const HOW_TO_SAVE_RECORDS =
  'Save one array of objects, or one object on each line, as pandas does with to_json(orient="records").'

const [QUOTE, COMMA, BACKSLASH, SPACE, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('",\\ []{}')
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

/** Rewrites a chunk in place, and moves `place` on. A generator would keep these variables in memory, not registers. */
function rewrite(chunk: Uint8Array, place: Place, file: string): Uint8Array {
  let { depth, records, inString, escaped, closed, awaitsRecord } = place
  let length = 0
  for (let at = 0; at < chunk.length; at++) {
    let byte = chunk[at]
    if (inString) {
      inString = escaped || byte !== QUOTE
      escaped = !escaped && byte === BACKSLASH
    } else if (depth > 1) {
      if (byte === QUOTE) inString = true
      else if (byte === OPEN_OBJECT || byte === OPEN_LIST) depth++
      else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) depth--
      else if (byte === LINE_FEED || byte === CARRIAGE_RETURN) byte = SPACE
    } else if (depth === 1 && byte === (awaitsRecord ? OPEN_OBJECT : COMMA)) {
      if (awaitsRecord) {
        depth = 2
        records++
      } else byte = LINE_FEED
      awaitsRecord = !awaitsRecord
    } else {
      if (depth === 0 && byte === OPEN_LIST && !closed) depth = 1
      else if (depth === 1 && byte === CLOSE_LIST && !(awaitsRecord && records > 0)) [depth, closed] = [0, true]
      else if (byte > SPACE) throw misplaced(file, byte, records)
      continue
    }
    chunk[length++] = byte
  }
  Object.assign(place, { depth, records, inString, escaped, closed, awaitsRecord })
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
