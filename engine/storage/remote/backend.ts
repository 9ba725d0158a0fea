import { adoptCatalog, catalogs, type Catalog } from '../../dataset/remote.js'
import { bytesForFile, type Awaitable, type Entry, type Range, type Read, type Stat } from '../backends/backend.js'
import { changedError } from '../data-errors.js'
import { originOf } from '../location.js'
import type { RemoteFile } from './blocks.js'
import { finishFetching, readRange } from './fetch-blocks.js'
import { Site } from './site.js'

/** A pattern may stand for a million paths, of which the first is missing. */
const MOST_FORESEEN = 20_000

const sites = new WeakMap<Catalog, Site>()

function siteOf(catalog: Catalog): Site {
  return sites.get(catalog) ?? sites.set(catalog, new Site(catalog)).get(catalog)!
}

/** A thread may read several datasets of one server, and each has seen its own versions. */
export function siteFor(location: string, revision?: string): Site {
  const origin = originOf(location)
  const near = catalogs.map(siteOf).filter((site) => site.origin === origin)
  if (near.length <= 1) return near.at(0) ?? new Site({ address: location, openedAt: Date.now() })
  const hasSeen = (site: Site): boolean => {
    const file = site.fileOf(location, site.known(location))
    return file !== undefined && (revision ?? file.revision) === file.revision
  }
  const isOwn = (site: Site): boolean => hasSeen(site) || (revision === undefined && site.covers(location))
  return near.find((site) => !site.catalog.packed || isOwn(site)) ?? near[0]
}

/** Runs `open` with a fresh view of the server, and gives what it saw there. */
export async function withCatalog<T>(address: string, open: () => Promise<T>): Promise<[T, Catalog]> {
  let catalog: Catalog = { address, openedAt: Date.now() }
  adoptCatalog(catalog)
  const site = siteOf(catalog)
  const end = (): void => adoptCatalog((catalog = site.pack()))
  const opened = await open().finally(end)
  await finishFetching(site)
  return [opened, catalog]
}

export function list(folder: string): Promise<Entry[] | undefined> {
  return siteFor(folder).list(folder)
}

/** A revision says all that a time could, and services round times differently. */
export async function stat(location: string): Promise<Stat | undefined> {
  const item = await siteFor(location).stat(location)
  if (item?.kind !== 'file') return item && { kind: 'folder', real: location }
  return { kind: 'file', size: item.version!.size, modified: 0, revision: item.version!.revision }
}

function readFile(file: RemoteFile, range?: Range): Awaitable<Read> {
  const { location, size } = file
  if (range && range.revision !== file.revision) throw changedError(location, 'changed')
  const bytes = range ? range.into.subarray(0, Math.max(0, size - range.offset)) : bytesForFile(location, size)
  const result = { size, modified: 0, bytes }
  return readRange(file, range?.offset ?? 0, bytes, range?.sparse)?.then(() => result) ?? result
}

async function findAndRead(site: Site, location: string, range?: Range): Promise<Read | undefined> {
  const file = site.fileOf(location, await site.stat(location, true))
  if (file) return readFile(file, range)
  if (site.known(location)?.kind !== 'file') return undefined
  checkAllowed(location)
  throw changedError(location, 'was moved or deleted')
}

export function read(location: string, range?: Range): Awaitable<Read | undefined> {
  const site = siteFor(location, range?.revision)
  const file = site.fileOf(location, site.known(location))
  return file ? readFile(file, range) : findAndRead(site, location, range)
}

export function foresee(call: 'list' | 'stat', locations: string[]): void {
  // The call itself will meet any failure.
  for (const location of locations.slice(0, MOST_FORESEEN)) {
    const site = siteFor(location)
    site[call](location).catch(() => undefined)
  }
}

export function checkAllowed(location: string): void {
  const refusal = siteFor(location).refusals.get(location)
  if (refusal) throw refusal
}
