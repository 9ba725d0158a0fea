import type { Catalog } from '../../dataset/remote.js'
import { asBuffer } from '../../runtime/memory.js'
import type { Entry } from '../backends/backend.js'
import { BLOCK_BYTES, readBlock, writeBlock } from '../cache/block-store.js'
import { parentOf, originOf, resolveLocation, schemeOf } from '../location.js'
import { cacheName, type Host, type RemoteFile } from './blocks.js'
import { findItem, packItems } from './catalog.js'
import { Forbidden, type Item, type Service } from './service.js'
import { inTurn } from './traffic.js'

const FOLDER: Item = { kind: 'folder' }

/** What one request told of an object that no listing describes. It is kept in the cache, for the other threads. */
interface Sighting {
  at: number
  item?: Item
}

function openService(address: string, host: Host): Promise<Service> {
  const scheme = schemeOf(address)
  if (scheme === 's3') return import('./services/s3.js').then(({ openS3 }) => openS3(address, host))
  if (scheme === 'hf') return import('./services/hub.js').then(({ openHub }) => openHub(address, host))
  return import('./services/web.js').then(({ openWeb }) => openWeb(address, host))
}

function scopeOf(address: string): string {
  const { AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL, AWS_PROFILE, HF_ENDPOINT } = process.env
  if (schemeOf(address) === 's3') return AWS_ENDPOINT_URL_S3 || AWS_ENDPOINT_URL || AWS_PROFILE || ''
  return schemeOf(address) === 'hf' ? (HF_ENDPOINT ?? '') : (address.split('?')[1] ?? '')
}

/** One opening's view of a bucket or server. What it has once seen of an object stays so. */
export class Site implements Host {
  readonly origin: string
  readonly scope: string
  honoursRanges?: boolean
  hasAnswered: boolean
  /** By location, why something that counts as missing may only be hidden. */
  readonly refusals = new Map<string, Forbidden>()
  /** By the path from the origin. That of a folder with a slash added marks it as listed. */
  private readonly items = new Map<string, Item>()
  private readonly listings = new Map<string, Promise<Entry[] | undefined>>()
  private readonly stats = new Map<string, Promise<Item | undefined>>()
  private readonly opened: string
  private opening?: Promise<Service>

  constructor(readonly catalog: Catalog) {
    this.opened = resolveLocation(catalog.address)
    this.origin = originOf(this.opened)
    this.scope = scopeOf(catalog.address)
    this.honoursRanges = /^http/i.test(this.origin) ? undefined : true
    this.hasAnswered = catalog.packed !== undefined
  }

  service(): Promise<Service> {
    return (this.opening ??= openService(this.catalog.address, this))
  }

  /** What is known with no request. */
  known(location: string): Item | undefined {
    const key = location.slice(this.origin.length)
    return this.catalog.packed ? findItem(this.catalog.packed, key) : this.items.get(key)
  }

  /** Whether it lies in the folder that was opened, or beside the file. */
  covers(location: string): boolean {
    const { opened } = this
    return location.startsWith(`${this.known(opened)?.kind === 'folder' ? opened : parentOf(opened)}/`)
  }

  fileOf(location: string, item: Item | undefined): RemoteFile | undefined {
    if (item?.kind !== 'file' || !item.version) return undefined
    const { size, revision, pin } = item.version
    return { size, revision, pin, host: this, location, names: undefined }
  }

  /** `withBytes` says that the file is about to be read. */
  async stat(location: string, withBytes = false): Promise<Item | undefined> {
    const known = this.known(location)
    if (known?.kind === 'folder' || known?.version) return known
    if (!known && this.isListedAbove(location)) return undefined
    let asking = this.stats.get(location)
    if (!asking) {
      this.stats.set(location, (asking = this.lookUp(location, withBytes)))
      // After the opening there may be millions, which the cache remembers instead.
      const forget = (): unknown => this.stats.delete(location)
      asking.then(this.catalog.packed && forget, forget)
    }
    return asking
  }

  list(folder: string): Promise<Entry[] | undefined> {
    const listing = this.listings.get(folder) ?? this.listAnew(folder)
    this.listings.set(folder, listing)
    return listing
  }

  pack(): Catalog {
    return { ...this.catalog, packed: packItems(this.items) }
  }

  /** Whether a listing that would hold it, or one of its folders, does not. */
  private isListedAbove(location: string): boolean {
    const slash = location.lastIndexOf('/')
    if (slash < this.origin.length) return false
    const folder = location.slice(0, slash)
    return this.known(`${folder}/`) ? true : !this.known(folder) && this.isListedAbove(folder)
  }

  private async ask<T>(location: string, question: (service: Service) => Promise<T>): Promise<T | undefined> {
    const service = await this.service()
    try {
      const answer = await inTurn(() => question(service))
      this.refusals.delete(location)
      this.hasAnswered = true
      return answer
    } catch (error) {
      if (!(error instanceof Forbidden)) throw error
      this.refusals.set(location, error)
      return undefined
    }
  }

  private async lookUp(location: string, withBytes: boolean): Promise<Item | undefined> {
    const name = cacheName(this, location, 'sighting')
    const stored = readBlock(name)
    let sighting = stored?.length ? (JSON.parse(asBuffer(stored).toString()) as Sighting) : undefined
    if (!sighting || !this.catalog.packed || sighting.at < this.catalog.openedAt || sighting.at > Date.now()) {
      // A file that an earlier run saw is likely to be in the cache.
      const wantsBytes = withBytes && !sighting?.item
      const [at, { probe }] = [Date.now(), await import('./download.js')]
      const item = await this.ask(location, (service) =>
        service.stat(location, () => probe(this, location, wantsBytes)),
      )
      const text = Buffer.from(JSON.stringify((sighting = { at, item })))
      const isWorthKeeping = item?.kind === 'file' || (this.catalog.packed && !this.refusals.has(location))
      if (isWorthKeeping && text.length <= BLOCK_BYTES) writeBlock(name, text)
    }
    if (sighting.item && !this.catalog.packed) this.items.set(location.slice(this.origin.length), sighting.item)
    return sighting.item
  }

  private async listAnew(folder: string): Promise<Entry[] | undefined> {
    const found = await this.ask(folder, (service) => service.list(folder))
    if (!found) return undefined
    const base = folder.slice(this.origin.length)
    const entries = new Map<string, Entry[]>([['', []]])
    for (const [path, item] of found) {
      const slash = path.lastIndexOf('/')
      const inside = path.slice(0, Math.max(0, slash))
      if (!entries.has(inside)) entries.set(inside, [])
      entries.get(inside)!.push({ name: path.slice(slash + 1), kind: item.kind })
      if (!this.items.has(`${base}/${path}`)) this.items.set(`${base}/${path}`, item)
    }
    for (const [inside, own] of entries) {
      const key = inside ? `${base}/${inside}` : base
      this.items.set(key, FOLDER).set(`${key}/`, FOLDER)
      if (inside) this.listings.set(this.origin + key, Promise.resolve(own))
    }
    return entries.get('')
  }
}
