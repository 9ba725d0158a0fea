import type { Extent } from '../../dataset/remote.js'
import { backendOf } from '../backends/registry.js'
import { BLOCK_BYTES, renewBlock, roomAhead } from '../cache/block-store.js'
import { isUrl } from '../location.js'
import { siteFor } from './backend.js'
import { blockAt, blockCount, blockName, type RemoteFile } from './blocks.js'
import { fetchBlocks } from './fetch-blocks.js'

export interface Fetching {
  /** About how much was not in the cache. */
  bytes: number
  done: Promise<unknown>
}

/** For each file, the blocks that the extents touch. Null stands for all. */
async function blocksByFile(extents: Iterable<Extent>): Promise<Map<string, Set<number> | null>> {
  const wanted = new Map<string, Set<number> | null>()
  for (const given of extents) {
    if (!isUrl(given.path)) continue
    const backend = backendOf(given.path)
    const { path, range } = (backend.place ? await backend.place(given) : given) ?? {}
    if (path === undefined || wanted.get(path) === null) continue
    const blocks = range ? (wanted.get(path) ?? new Set<number>()) : null
    wanted.set(path, blocks)
    if (range)
      for (let block = blockAt(range[0]); block * BLOCK_BYTES < range[0] + range[1]; block++) blocks!.add(block)
  }
  return wanted
}

/**
 * Starts to bring extents into the cache, in their order, with neighbours merged. With `fetched`, only the blocks that
 * it names count as cached, which is how Tune measures a first epoch again and again.
 */
export async function fetchExtents(extents: Iterable<Extent>, fetched?: Set<string>): Promise<Fetching> {
  let bytes = 0
  const isMissing = (name: string): boolean =>
    fetched ? !fetched.has(name) && fetched.add(name).size > 0 : !renewBlock(name)
  const start = (file: RemoteFile, blocks: Set<number> | null): Promise<unknown>[] => {
    const all = blocks ? [...blocks].sort((a, b) => a - b) : [...Array<unknown>(blockCount(file)).keys()]
    // More than the cache holds would be gone before it is read.
    const fitting = all.slice(0, Math.max(0, blockAt(6 * roomAhead() - bytes)))
    const missing = fitting.filter((block) => block < blockCount(file) && isMissing(blockName(file, block)))
    bytes += Math.min(file.size, missing.length * BLOCK_BYTES)
    return missing.length > 0 ? fetchBlocks(file, missing, fetched !== undefined) : []
  }
  const waits: Promise<unknown>[] = []
  for (const [location, blocks] of roomAhead() > 0 ? await blocksByFile(extents) : []) {
    const site = siteFor(location)
    const known = site.fileOf(location, site.known(location))
    if (known) for (const arrival of start(known, blocks)) waits.push(arrival)
    else {
      bytes += BLOCK_BYTES / 4
      const found = site.stat(location, !fetched).then((item) => site.fileOf(location, item))
      waits.push(found.then(async (file) => void (file && (await Promise.all(start(file, blocks))))))
    }
  }
  return { bytes, done: Promise.all(waits) }
}
