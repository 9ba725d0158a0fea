import type { DatasetConfig } from '../dataset/options.js'
import { BatchscopeError } from '../errors/errors.js'
import { listFiles, type Listing } from '../storage/listing/list.js'
import { joinLocation } from '../storage/location.js'
import { findFile, isFolderAt } from '../storage/storage.js'
import { mediaOf } from './fields.js'
import type { SplitListing, StatedPart } from './format.js'
import { followCommits } from './manifests/commits.js'
import { findManifest } from './manifests/find.js'
import { subsetError, type Manifest } from './manifests/manifest.js'
import { snapshotOf } from './manifests/revision.js'
import { followStates } from './manifests/saved.js'
import { refuseLoggedTable } from './manifests/table-logs.js'
import { inSplitOrder, keysOf, splitNamed } from './splits.js'
import { listStated, withMetadataAbove } from './stated.js'
import { entering, holdsOnlyZips, splitsOfZips, withNeededZips, wrapperOf, zipsAmong } from './zips.js'

type OnFiles = (count: number) => void

/** Only what lies in `folder`. The folders of photos and clips give their classes, so for those it becomes the root. */
function narrowed(listing: Listing, folder: string): Listing {
  if (folder === '') return listing
  const isInside = (key: string): boolean => key.startsWith(`${folder}/`)
  const keys = listing.keys.filter(isInside)
  const cut = keys.some(mediaOf) ? folder.length + 1 : 0
  return {
    ...listing,
    root: cut ? joinLocation(listing.root, folder) : listing.root,
    keys: keys.map((key) => key.slice(cut)),
    folders: listing.folders.filter(isInside).map((key) => key.slice(cut)),
    flawed: new Map([...listing.flawed].filter(([key]) => isInside(key)).map(([key, flaw]) => [key.slice(cut), flaw])),
  }
}

/** What a path holds, less what is no longer a part of it. */
async function listCurrent(location: string, onFiles: OnFiles): Promise<Listing> {
  const wrapper = await wrapperOf(location)
  const all = await listFiles(wrapper ? joinLocation(location, wrapper) : location, onFiles)
  if (all.origin !== 'folder') return all
  const listing = narrowed(all, (await snapshotOf(all.root)) ?? '')
  await refuseLoggedTable(listing)
  return listing
}

/** For files that no manifest sorts into splits. */
async function completed(listing: Listing): Promise<Listing> {
  const entered = await withNeededZips(listing)
  if (entered.origin !== 'folder') return entered
  return { ...entered, keys: await followStates({ ...entered, keys: await followCommits(entered) }) }
}

/** A manifest may name zip files, and then means what they hold. */
async function withZipsEntered(listing: Listing, part: StatedPart): Promise<StatedPart[]> {
  const zips = zipsAmong(part.keys)
  const parts =
    zips.length < part.keys.length ? [{ ...part, keys: part.keys.filter((key) => !zips.includes(key)) }] : []
  for (const zip of zips) {
    const wrapper = await wrapperOf(joinLocation(listing.root, zip))
    const { keys } = await entering({ ...listing, keys: [zip] }, [zip])
    parts.push({ folder: wrapper ? `${zip}/${wrapper}` : zip, keys, origin: 'folder' })
  }
  return parts
}

/** A manifest's `training` is our `train`, which is what makes it the default split. */
async function statedBy(listing: Listing, splits: NonNullable<Manifest['splits']>): Promise<SplitListing> {
  const nameOf = (name: string): string =>
    splits.filter(([other]) => splitNamed(other) === splitNamed(name)).length === 1 ? (splitNamed(name) ?? name) : name
  const stated = new Map<string, StatedPart[]>()
  for (const [name, parts] of inSplitOrder(
    splits.map(([name, parts]): [string, StatedPart[]] => [nameOf(name), parts]),
  )) {
    stated.set(name, (await Promise.all(parts.map((part) => withZipsEntered(listing, part)))).flat())
  }
  const keys = keysOf([...stated.values()].flat())
  const flawed = new Map(keys.flatMap((key) => (listing.flawed.has(key) ? [[key, listing.flawed.get(key)!]] : [])))
  return { ...listing, origin: 'pattern', keys: keys.filter((key) => !flawed.has(key)), folders: [], flawed, stated }
}

async function listConfigured(
  location: string,
  { files, subset }: DatasetConfig,
  onFiles: OnFiles,
): Promise<SplitListing> {
  if (subset !== undefined) throw subsetError('and "dataset.files" both choose the files', 'Keep one of them.')
  if (!(await isFolderAt(location))) {
    if (!(await findFile(location))) await listFiles(location)
    const message = `"dataset.files" starts from "dataset.path", and ${location} is no folder.\nSet the path to the folder that holds the files.`
    throw new BatchscopeError('CONFIG_INVALID', message, { path: 'dataset.path' })
  }
  const from = (root: string): Promise<SplitListing> =>
    listStated(root, files!, async (entry) => completed(await listCurrent(entry, onFiles)))
  const inner = (await wrapperOf(location)) ?? (await snapshotOf(location))
  if (!inner) return from(location)
  // The entries may start from where the data does, or from the path as it is written.
  return from(joinLocation(location, inner)).catch(() => from(location))
}

/** The files of a dataset, and their splits where the config or a manifest gives them. */
export async function gatherFiles(
  location: string,
  options: DatasetConfig,
  onFiles: OnFiles,
): Promise<{ listing: SplitListing; settings?: Manifest['settings'] }> {
  if (options.files) {
    const listing = await listConfigured(location, options, onFiles)
    return { listing: options.media ? listing : await withMetadataAbove(listing) }
  }
  const { subset } = options
  const listing = await listCurrent(location, onFiles)
  const manifest = listing.origin === 'folder' ? await findManifest(listing, subset) : undefined
  if (!manifest?.subset && subset !== undefined && subset !== 'default') {
    const fix =
      'Open the folder whose README.md lists "configs", or choose files with "dataset.path" or "dataset.files".'
    throw subsetError(`is "${subset}", but ${location} declares no subsets`, fix)
  }
  const { folder = '', splits, settings } = manifest ?? {}
  if (splits) return { listing: await statedBy(listing, splits), settings }
  const own = narrowed(listing, folder)
  if (!holdsOnlyZips(own)) return { listing: await completed(own), settings }
  const zips = zipsAmong(own.keys)
  const inZips = { ...options, subset: manifest ? undefined : subset }
  if (zips.length === 1) return gatherFiles(joinLocation(own.root, zips[0]), inZips, onFiles)
  return gatherFiles(own.root, { ...inZips, files: splitsOfZips(own) }, onFiles)
}
