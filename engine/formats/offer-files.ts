import { BatchscopeError } from '../errors/errors.js'
import type { Offer } from './question.js'

/** Up to this many files are clearer by name than by pattern. */
const MOST_NAMED = 3
/** Shard numbers, hashes and partitions. A count such as `-of-00008` stays, since it tells two saves apart. */
const VARYING = /(?<==)[^/]*(?=\/)|[0-9a-f-]{16,}|(?<![-_]of[-_]\d*)\d+|[*?[\]{}]/gi

/** Never false where the pattern matches. */
function mayMatch(pattern: string, key: string): boolean {
  let at = 0
  return pattern.split('*').every((part) => {
    const found = key.indexOf(part, at)
    at = found + part.length
    return found >= 0
  })
}

/** The reading in which each split has just these files, out of `all`. */
export function offerFiles(
  root: string,
  title: string,
  splits: Iterable<readonly [string, readonly string[]]>,
  all: readonly string[],
): Offer {
  const files = [...splits].flatMap(([split, keys]): [string, string | string[]][] => {
    const own = new Set(keys)
    const patterns = [...new Set(keys.map((key) => key.replace(VARYING, '*').replace(/\*+/g, '*')))]
    const takesOthers = (): boolean => all.some((key) => !own.has(key) && patterns.some((one) => mayMatch(one, key)))
    const entries = keys.length <= MOST_NAMED || patterns.length > MOST_NAMED || takesOthers() ? [...keys] : patterns
    return entries.length === 0 ? [] : [[split, entries.length === 1 ? entries[0] : entries]]
  })
  return { title, dataset: { path: root, subset: undefined, files: Object.fromEntries(files) } }
}

/** An offer's `files` start from the root, which a manifest or a zip file may have put below the path. */
export function offeredFrom(root: string, error: unknown): unknown {
  if (!(error instanceof BatchscopeError) || !error.details.readings) return error
  const readings = error.details.readings.map((offer) =>
    offer.dataset.files ? { ...offer, dataset: { path: root, subset: undefined, ...offer.dataset } } : offer,
  )
  return new BatchscopeError(error.code, error.message, { ...error.details, readings })
}
