import { listOf } from '../errors/wording.js'
import { listFiles, type Listing } from '../storage/listing/list.js'
import { isHiddenPath, leftOut } from '../storage/listing/walk.js'
import { backendOf } from '../storage/backends/registry.js'
import { joinLocation } from '../storage/location.js'
import { baseName, formatClaiming } from './claims.js'
import { mediaOf } from './fields.js'
import { questionError } from './question.js'
import { appendTo, DEFAULT_SPLIT, splitInName, splitNamed, splitsOfKeys } from './splits.js'

const ZIP = /\.zip$/i
const MEDIA_ZIP = /(images?|imgs?|photos|audios?|wavs?|clips)[^/]*$/i

function isData(key: string): boolean {
  return formatClaiming(key) !== undefined || (/\.json$/i.test(key) && splitInName(baseName(key)) !== undefined)
}

/** The folder that wraps all of a zip file, as `zip -r photos.zip photos` leaves one, unless it is a split's. */
export async function wrapperOf(location: string): Promise<string | undefined> {
  if (!ZIP.test(location)) return undefined
  const entries = (await backendOf(location).list(location)) ?? []
  const visible = entries.filter(
    ({ name, kind }) => !isHiddenPath(kind === 'folder' ? `${name}/` : name) && name !== '.DS_Store',
  )
  const [only] = visible
  return visible.length === 1 && only.kind === 'folder' && !splitNamed(only.name) ? only.name : undefined
}

/** The zip files that are a part of the data beside them: a packed table, a split that nothing else gives, or a table's media. */
async function neededAmong(zips: string[], { root, keys }: Listing): Promise<string[]> {
  const others = keys.filter((key) => !ZIP.test(key) && isData(key))
  const [listed, present] = [new Set(keys), new Set(splitsOfKeys(others))]
  const [splits, hasMedia] = [splitsOfKeys(zips), others.some(mediaOf)]
  const isNeeded = async (zip: string, split?: string): Promise<boolean> => {
    const inner = zip.replace(ZIP, '')
    if (isData(inner)) return !listed.has(inner) && !baseName(zip).startsWith('.')
    if (split !== undefined && !present.has(split) && !present.has(undefined)) return true
    if (hasMedia || (split === undefined && !MEDIA_ZIP.test(zip))) return false
    return (await listFiles(joinLocation(root, zip))).keys.some(mediaOf)
  }
  const needed: string[] = []
  for (const [at, zip] of zips.entries()) if (await isNeeded(zip, splits[at])) needed.push(zip)
  return needed
}

/** The listing with what some of its zip files hold in their place. */
export async function entering(listing: Listing, zips: readonly string[]): Promise<Listing> {
  if (zips.length === 0) return listing
  const inner = new Map<string, Listing>()
  for (const zip of zips) inner.set(zip, await listFiles(joinLocation(listing.root, zip)))
  const within = (zip: string, keys: string[]): string[] => keys.map((key) => `${zip}/${key}`)
  return {
    ...listing,
    keys: listing.keys.flatMap((key) => (inner.has(key) ? within(key, inner.get(key)!.keys) : key)),
    folders: listing.folders.concat([...inner].flatMap(([zip, { folders }]) => [zip, ...within(zip, folders)])),
    warnings: listing.warnings.concat([...inner.values()].flatMap(({ warnings }) => warnings)),
  }
}

export function zipsAmong(keys: readonly string[]): string[] {
  return keys.filter((key) => ZIP.test(key))
}

/** Whether there is nothing to read but what zip files hold, and those are more than packed tables. */
export function holdsOnlyZips({ keys }: Listing): boolean {
  const zips = zipsAmong(keys)
  return zips.some((zip) => !isData(zip.replace(ZIP, ''))) && !keys.some(isData)
}

/** Beside other data, most zip files are the download that it was unpacked from. */
export async function withNeededZips(listing: Listing): Promise<Listing> {
  const zips = zipsAmong(listing.keys)
  const needed = zips.length === 0 || holdsOnlyZips(listing) ? zips : await neededAmong(zips, listing)
  const others = zips.filter((zip) => !needed.includes(zip))
  return entering({ ...listing, warnings: [...listing.warnings, ...leftOut(others, 'zip file', 'zip files')] }, needed)
}

/** Several zip files, as `dataset.files` would give them. Only their names or a pattern can say that they belong together. */
export function splitsOfZips({ root, keys, origin }: Listing): Record<string, string[]> {
  const zips = zipsAmong(keys)
  const splits = splitsOfKeys(zips)
  const groups = new Map<string, string[]>()
  zips.forEach((zip, at) => appendTo(groups, splits[at] ?? DEFAULT_SPLIT, zip))
  const files = Object.fromEntries(groups)
  if ((splits.every(Boolean) && groups.size === zips.length) || (origin === 'pattern' && !splits.some(Boolean)))
    return files
  const offers = [
    { title: 'All the zip files', dataset: { path: root, files } },
    ...zips.map((zip) => ({ title: `Only ${zip}`, dataset: { path: joinLocation(root, zip) } })),
  ]
  throw questionError(
    root,
    `it holds several zip files: ${listOf(zips)}`,
    offers,
    'Open one, or name them in "dataset.files".',
  )
}
