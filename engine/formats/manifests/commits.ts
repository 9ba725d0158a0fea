import path from 'node:path'
import type { Listing } from '../../storage/listing/list.js'
import { readJsonManifest } from './manifest.js'

const MARKER = /(^|\/)_(started|committed)_(\d+)$/

/** Databricks leaves the parts that a write replaced, and those of a write that failed. Its markers say which they are. */
export async function followCommits({ root, keys }: Listing): Promise<string[]> {
  const markers = new Set(keys.filter((key) => MARKER.test(key)))
  if (markers.size === 0) return keys
  const dead = new Set<string>()
  for (const marker of markers) {
    if (MARKER.exec(marker)![2] !== 'committed') continue
    const { removed } = await readJsonManifest(root, marker)
    for (const name of Array.isArray(removed) ? removed : []) dead.add(path.posix.join(marker, '..', String(name)))
  }
  return keys.filter((key) => {
    const write = /-tid-(\d+)-[^/]*$/.exec(key)?.[1]
    const has = (state: string): boolean => markers.has(path.posix.join(key, '..', `_${state}_${write}`))
    return !dead.has(key) && !(has('started') && !has('committed'))
  })
}
