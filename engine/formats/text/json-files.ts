import path from 'node:path'
import { asBuffer } from '../../runtime/memory.js'
import type { Listing } from '../../storage/listing/list.js'
import { joinLocation } from '../../storage/location.js'
import { findFile, withBytes } from '../../storage/storage.js'
import { mediaOf } from '../fields.js'
import { FORMATS } from '../registry.js'
import { splitInName } from '../splits.js'

/* Most files named .json describe data, or are configs. Only what they hold shows which are data. */

/** Enough for the first line of JSON Lines. */
const HEAD_BYTES = 2 ** 20
/** Beside more pictures than a README has, JSON is about the pictures. */
const MOST_FIGURES = 8

async function holdsRecords(location: string): Promise<boolean> {
  const file = await findFile(location)
  const head = file && (await withBytes(file, (source) => source.read(0, Math.min(source.size, HEAD_BYTES))))
  // Without its zeros and its byte-order mark, UTF-16 shows the same brackets.
  const text = head ? asBuffer(head).toString('latin1').replaceAll('\0', '') : ''
  return /^[\s\xbb-\xff]*(\[\s*\{|\{.*\}[ \t]*[\r\n]\s*\{)/.test(text)
}

function stemOf(key: string): string {
  return path.posix.parse(key).name
}

/** `test.json` and `test-00001.json`, but not `test_results.json`. */
function isNamedAsSplit(key: string): boolean {
  return /^(\d|-of-|[-_.])*$/.test(splitInName(stemOf(key))?.rest ?? 'none')
}

/** The `.json` files that are a table's rows: JSON Lines, or one array of objects. */
export async function jsonTables({ root, keys }: Listing): Promise<Set<string>> {
  const all = keys.filter((key) => /\.json$/i.test(key))
  const media = all.length > 0 ? keys.filter(mediaOf) : []
  if (all.length === 0 || media.length > MOST_FIGURES) return new Set()
  const claimed = FORMATS.filter(({ claims, oneSampleEach }) => !oneSampleEach && keys.some((key) => claims.test(key)))
  if (claimed.some(({ name }) => name !== 'jsonl')) return new Set()
  const captions = new Set(media.map(stemOf))
  const candidates = all.filter((key) => (claimed.length > 0 ? isNamedAsSplit(key) : !captions.has(stemOf(key))))
  const sure = new Set<string>()
  for (const key of candidates) if (await holdsRecords(joinLocation(root, key))) sure.add(key)
  if (sure.size === 0 && claimed.length === 0) return sure
  // A split or shard of one record, or a damaged one, must not drop out beside the others.
  const pattern = (key: string): string => key.replace(/\d+/g, '#')
  const shards = new Set([...sure].map(pattern))
  return new Set(candidates.filter((key) => shards.has(pattern(key)) || isNamedAsSplit(key)))
}
