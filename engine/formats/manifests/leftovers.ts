import { BatchscopeError } from '../../errors/errors.js'
import { listOf } from '../../errors/wording.js'
import { unsupportedError } from '../../storage/data-errors.js'
import type { Listing } from '../../storage/listing/list.js'
import type { Format } from '../format.js'

/* These rules are for files that hold many samples. A photo may well be named `_DSC0001.jpg`. */

/** A job that failed or is still running: Spark's and Hadoop's, and that of `load_dataset`. */
const UNCOMMITTED = /(^|\/)(_temporary|[^/]+\.incomplete)\//
/** Spark, Hive and pyarrow skip names that start with `_` or `.`, other than partitions. `map` writes `cache-*.arrow`. */
const SKIPPED = /(^|\/)([_.][^/=]*(\/|$)|cache-[0-9a-f]{16}(_\d+_of_\d+)?\.arrow$)/
const PACKED = /\.(gz|zstd?)$/i
const UNFINISHED = /\.(part|partial|crdownload|download|incomplete|aria2)$/i
const PACKED_OTHERWISE = /\.(bz2|xz|lzma|lz4|br|7z|rar)$/i

/** What the writers' own tools would not read. Where there is nothing else, such a name is only a name. */
export function leftoversAmong(keys: readonly string[], origin: Listing['origin']): Set<string> {
  const committed = keys.filter((key) => !UNCOMMITTED.test(key))
  const plain = origin === 'folder' ? committed.filter((key) => !SKIPPED.test(key)) : committed
  const kept = new Set(plain.length > 0 ? plain : committed)
  return new Set(keys.filter((key) => !kept.has(key)))
}

/** The name that a file has when unpacked, in one Unicode form. */
export function unpackedName(key: string): string {
  return key
    .replace(/\.t(gz|zst)$/i, '.tar')
    .replace(PACKED, '')
    .normalize()
}

/** Of a file and its compressed twins, the shortest name, which is the plain file's. */
export function withoutTwins(keys: readonly string[]): string[] {
  const chosen = new Map<string, string>()
  for (const key of keys) {
    const name = unpackedName(key)
    if (key.length < (chosen.get(name)?.length ?? Infinity)) chosen.set(name, key)
  }
  const kept = new Set(chosen.values())
  return keys.filter((key) => kept.has(key))
}

/** Refuses to pass over a part of the dataset that is half fetched, or packed in a way that is not read. */
export function checkNoneUnread(root: string, { claims }: Format, keys: string[], unclaimed: string[]): void {
  const read = new Set(keys.map(unpackedName))
  const ending = (kind: RegExp): string[] =>
    unclaimed.filter((key) => {
      const inner = key.replace(kind, '')
      return inner !== key && claims.test(inner) && !read.has(unpackedName(inner)) && !SKIPPED.test(key)
    })
  const [unfinished, packed] = [ending(UNFINISHED), ending(PACKED_OTHERWISE)]
  const rest = 'or name the files to read in "dataset.files".'
  if (packed.length > 0) {
    throw unsupportedError(
      root,
      `some of its data is packed in a way that is not read: ${listOf(packed)}`,
      `Unpack it, ${rest}`,
    )
  }
  if (unfinished.length === 0) return
  const message = `Cannot open ${root}: some of its data is only partly fetched (${listOf(unfinished)}).\nFinish the download, ${rest}`
  throw new BatchscopeError('DATA_TRUNCATED', message, { path: root })
}
