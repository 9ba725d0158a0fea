import path from 'node:path'
import { listOf } from '../../errors/wording.js'
import type { Listing } from '../../storage/listing/list.js'
import { joinLocation } from '../../storage/location.js'
import { questionError } from '../question.js'
import { chooseSubset, lackingError, readJsonManifest, type Manifest } from './manifest.js'

/* What `load_dataset` leaves in its cache: NAME/SUBSET/VERSION/HASH/NAME-SPLIT.arrow, beside a `dataset_info.json`. */

interface Build {
  info: string
  folder: string
  subset: string
  /** By the start of their names. */
  splits: { name: string; stem: string; keys: string[] }[]
}

const ENDING = /(-\d{5}-of-\d{5})?\.arrow$/

async function buildAt({ root, keys }: Listing, info: string): Promise<Build | undefined> {
  const folder = path.posix.dirname(info)
  const arrows = keys.filter((key) => ENDING.test(key) && path.posix.dirname(key) === folder)
  if (arrows.length === 0 || folder.endsWith('.incomplete')) return undefined
  const described = await readJsonManifest(root, info)
  const dataset = described.dataset_name ?? described.builder_name
  const splits = Object.keys(Object(described.splits) as object).map((name) => {
    const stem = path.posix.join(folder, `${String(dataset)}-${name}`)
    return { name, stem, keys: arrows.filter((key) => key.replace(ENDING, '') === stem) }
  })
  const subset = typeof described.config_name === 'string' ? described.config_name : 'default'
  return splits.some((split) => split.keys.length > 0) ? { info, folder, subset, splits } : undefined
}

function askWhich(root: string, builds: Build[], kind: string): Error {
  const folders = builds.map(({ folder }) => folder)
  const offers = folders.map((folder) => ({ title: folder, dataset: { path: joinLocation(root, folder) } }))
  const cause = `it is a cache of several ${kind}: ${listOf(folders)}`
  return questionError(root, cause, offers, 'Open the folder of one.')
}

export async function followCache(listing: Listing, infos: string[], subset?: string): Promise<Manifest | undefined> {
  const { root } = listing
  const builds: Build[] = []
  for (const info of infos) builds.push(...[await buildAt(listing, info)].filter((build) => build !== undefined))
  if (builds.length === 0) return undefined
  if (new Set(builds.map(({ folder }) => folder.split('/').slice(0, -3).join('/'))).size > 1) {
    throw askWhich(root, builds, 'datasets')
  }
  const names = [...new Set(builds.map((build) => build.subset))]
  const name = chooseSubset(root, names, [], subset)
  const versions = builds.filter((build) => build.subset === name)
  if (versions.length > 1) throw askWhich(root, versions, 'versions')
  const [{ info, folder, splits }] = versions
  const lacking = splits.filter(({ keys }) => keys.length === 0).map(({ stem }) => `${stem}.arrow`)
  if (lacking.length > 0) throw lackingError(root, info, lacking)
  return {
    folder: '',
    subset: name,
    splits: splits.map(({ name, keys }) => [name, [{ folder, keys, origin: 'folder' }]]),
  }
}
