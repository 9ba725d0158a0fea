import path from 'node:path'
import { BatchscopeError } from '../errors/errors.js'
import { listOf } from '../errors/wording.js'
import type { Flaw } from '../storage/backends/backend.js'
import { lostDriveError, misnamedError } from '../storage/data-errors.js'
import type { Listing } from '../storage/listing/list.js'
import { sortByCodePoint } from '../storage/listing/order.js'
import { leftOut } from '../storage/listing/walk.js'
import { joinLocation } from '../storage/location.js'
import { METADATA } from './claims.js'
import type { Format } from './format.js'
import { FORMATS } from './registry.js'

/** Refuses a listing whose unreadable entries are part of the dataset. With no `format`, any data counts. */
export function checkFlawed(
  { root, flawed }: Listing,
  format: Format | undefined,
  warn: (message: string) => void,
): void {
  const having = (...flaws: Flaw[]): string[] =>
    sortByCodePoint([...flawed.keys()].filter((key) => flaws.includes(flawed.get(key)!)))
  const isData = (key: string, formats = format ? [format] : FORMATS): boolean =>
    METADATA.test(key) || formats.some(({ claims }) => claims.test(path.posix.basename(key)))
  const mayBeFolder = (key: string): boolean => !path.posix.basename(key).includes('.')

  const misnamed = having('misnamed').filter((key) => isData(key))
  if (misnamed.length > 0) throw misnamedError(root, misnamed)

  // One stale link to a photo is as harmless as a photo that was deleted.
  const lost = having('lost').filter((key) => mayBeFolder(key) || isData(key, FORMATS))
  if (lost.length > 1 || lost.some(mayBeFolder)) {
    throw lostDriveError(joinLocation(root, lost[0]), 'the folder that this link leads into')
  }

  const broken = having('dangling', 'lost')
  const needed = broken.filter((key) => (format?.oneSampleEach ? METADATA.test(key) : isData(key)))
  if (needed.length > 0) {
    const message =
      `Cannot open ${root}: some of its data is links that lead nowhere (${listOf(needed, 3)}).\n` +
      'Fetch their files, remove the links, or open a pattern that leaves them out.'
    throw new BatchscopeError('PATH_NOT_FOUND', message, { path: joinLocation(root, needed[0]) })
  }
  leftOut(broken, 'link that leads nowhere', 'links that lead nowhere').forEach(warn)
  leftOut(having('misnamed'), 'file whose name is not UTF-8', 'files whose names are not UTF-8').forEach(warn)
}
