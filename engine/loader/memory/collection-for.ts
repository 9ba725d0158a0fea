import path from 'node:path'
import type { SampleReader } from '../../dataset/description.js'
import { packageVersion } from '../../runtime/locations.js'
import { checkCollections, collectionsFolder, type CollectionSetup } from '../../storage/cache/collections.js'
import { digestOf } from '../../storage/cache/index-cache.js'
import { cacheLimit } from '../../storage/limits.js'
import type { LoaderPlan } from '../plan/loader-plan.js'
import { cacheBudget } from './budget.js'

/** Raise it when the entries' layout changes. */
const LAYOUT = 1

/**
 * Where a loader's part of the shared cache lies, if it has one. A dataset is known by its first file, so that it keeps
 * its entries when it grows, or is split anew. Another release, or another platform's decoder, may give other pixels.
 */
export function collectionFor(
  { description, settings }: LoaderPlan,
  reader: SampleReader,
): CollectionSetup | undefined {
  if (settings.cache !== 'shared' || description.length === 0 || !checkCollections().isUsable) return undefined
  while (reader.viewOf) reader = reader.viewOf.reader
  const dataset = reader.file?.(0) ?? description.fingerprint
  const name = digestOf([dataset, settings.decode, LAYOUT, packageVersion(), process.platform, process.arch])
  return { folder: path.join(collectionsFolder(), name), budget: cacheBudget(settings), cap: cacheLimit() }
}
