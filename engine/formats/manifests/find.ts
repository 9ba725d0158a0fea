import path from 'node:path'
import type { Listing } from '../../storage/listing/list.js'
import { formatClaiming } from '../claims.js'
import { followCache } from './datasets-cache.js'
import { readManifest, type Manifest } from './manifest.js'
import { followDatasetDict } from './saved.js'

const MANIFEST = /(^|\/)(README\.md|dataset_(dict|info)\.json)$/
const FRONT_MATTER = /^\s*---[ \t]*\n([^]*?)\n---[ \t]*(\n|$)/

async function followReadme(listing: Listing, key: string, subset?: string): Promise<Manifest | undefined> {
  // A README with no configs is only prose, whatever is wrong with it.
  const card = await readManifest(listing.root, key, async (text) => {
    const yaml = FRONT_MATTER.exec(text.replace(/\r\n?/g, '\n'))?.[1] ?? ''
    if (!/^\s*["']?configs["']?\s*:/m.test(yaml)) return undefined
    const { configsIn, followCard } = await import('./card.js')
    return { configs: configsIn(yaml), followCard }
  })
  return card?.configs.length ? card.followCard(listing, key, card.configs, subset) : undefined
}

/** The manifest in the root, or else in a folder that holds all the data, as unpacking or cloning leaves one. */
export async function findManifest(listing: Listing, subset?: string): Promise<Manifest | undefined> {
  const { keys } = listing
  const found = keys.filter((key) => MANIFEST.test(key))
  const coversAll = (manifest: string): boolean => {
    const folder = manifest.slice(0, manifest.lastIndexOf('/') + 1)
    return keys.every((key) => key.startsWith(folder) || !formatClaiming(key))
  }
  const named = (name: string): string[] => found.filter((key) => path.posix.basename(key) === name)
  for (const key of named('README.md').filter(coversAll)) {
    const manifest = await followReadme(listing, key, subset)
    if (manifest) return manifest
  }
  const [dictionary] = named('dataset_dict.json').filter(coversAll)
  if (dictionary) return followDatasetDict(listing, dictionary)
  return followCache(listing, named('dataset_info.json'), subset)
}
