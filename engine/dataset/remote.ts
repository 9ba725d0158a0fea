/* What a dataset in a bucket or on a server adds to its description. Storage gives both their meaning. */

/** Some bytes of a file or, with no range, all of it. */
export interface Extent {
  path: string
  range?: [offset: number, length: number]
}

/** The versions of the objects that one opening saw, so that every thread reads those and need not ask again. */
export interface Catalog {
  /** The dataset's URL, with any secret masked. */
  address: string
  openedAt: number
  /** Lines in shared memory, where each starts, and a hash table of them. Absent while the dataset is being opened. */
  packed?: { lines: Uint8Array; starts: Float64Array; slots: Uint32Array }
}

/** This thread's, newest first. */
export const catalogs: Catalog[] = []

export function adoptCatalog(catalog: Catalog): void {
  const at = catalogs.findIndex(({ address }) => address === catalog.address)
  if (at >= 0 && catalogs[at].packed && catalogs[at].openedAt >= catalog.openedAt && catalog.packed) return
  if (at >= 0) catalogs.splice(at, 1)
  catalogs.unshift(catalog)
}
