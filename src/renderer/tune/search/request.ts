import type { SearchRequest } from '../../../../engine/service/calls/tune.js'
import { parseCounts } from '../settings.js'
import type { SearchKind, TypedLists } from '../store.js'

/** Undefined while a list is not valid. */
export function requestFor(kind: SearchKind, lists: TypedLists): SearchRequest | undefined {
  if (kind === 'auto') {
    const batchSizes = parseCounts(lists.batchSizes, 1, 2 ** 24)
    return batchSizes && { kind, batchSizes }
  }
  if (kind !== 'sweep') return { kind }
  const [workers, prefetch] = [parseCounts(lists.workers, 0, 256), parseCounts(lists.prefetch, 1, 1024)]
  return workers?.length && prefetch?.length ? { kind, workers, prefetch } : undefined
}
