import path from 'node:path'
import { cacheFolder } from '../../runtime/locations.js'
import { keepBlocksWithinCap } from './block-budget.js'
import { collectionsFolder, DIGEST_NAME, keepCollectionsWithinCap } from './collections.js'
import { trimCopies } from './copies.js'
import { draftsFolder } from './drafts.js'
import { KEPT_MS, removeAbandoned, removeUnused } from './expiry.js'
import { leasesFolder } from './leases.js'
import { OWNED_NAME } from './owner.js'

/** Call it once a dataset has been opened, when the copies that it needs are leased. Never rejects. */
export async function tidyCache(): Promise<void> {
  await removeAbandoned(draftsFolder(), OWNED_NAME)
  // Version 0.1 kept its drafts here.
  await removeAbandoned(path.join(cacheFolder(), 'unpacked/partial'), /^[\da-f-]{36}$/)
  await removeUnused(leasesFolder(), OWNED_NAME, KEPT_MS)
  await removeUnused(collectionsFolder(), DIGEST_NAME, KEPT_MS)
  keepCollectionsWithinCap()
  keepBlocksWithinCap()
  await trimCopies(Date.now() - KEPT_MS).catch(() => undefined)
}
