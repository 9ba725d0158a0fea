import aws4 from 'aws4'
import { BatchscopeError } from '../../../errors/errors.js'
import { unsupportedError } from '../../data-errors.js'
import { originOf, parentOf, resolveLocation } from '../../location.js'
import type { Host } from '../blocks.js'
import { request, textOf } from '../request.js'
import {
  describeRefusal,
  escapePath,
  Forbidden,
  remoteError,
  type Item,
  type Refusal,
  type Service,
  type Target,
} from '../service.js'
import { awsSettings, bucketUrl, keySource } from './aws-settings.js'
import type { ListingPage } from './s3-listing.js'

const STALE_KEYS =
  /^(ExpiredToken|InvalidToken|InvalidTokenId|TokenRefreshRequired|InvalidAccessKeyId|SignatureDoesNotMatch)$/
const AMAZON = /^https:\/\/([^/]+\.)?s3[.-]([a-z\d-]+\.)?amazonaws\.com(\.cn)?$/
/** The SHA-256 of nothing. */
const NO_BODY = 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855'
/** Requests that were signed before new keys came fail too, and need not fetch others. */
const KEYS_FRESH_MS = 1000
const PATTERN = /[*?{[]/
const SET_KEYS = 'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE.'

type Probe = Parameters<Service['stat']>[1]

function explain(location: string, refusal: Refusal, isSigned: boolean): BatchscopeError | undefined {
  const { status, code = '' } = refusal
  const failure = (fix: string, as?: typeof Forbidden): BatchscopeError =>
    remoteError(location, describeRefusal(refusal), fix, as)
  if (code === 'NoSuchBucket')
    return failure("Check the bucket's name. For a server other than Amazon's, set AWS_ENDPOINT_URL.")
  if (status === 404) return undefined
  if (STALE_KEYS.test(code)) return failure(`The credentials are wrong or have expired. ${SET_KEYS}`)
  if (code === 'InvalidObjectState') return failure('The object is archived. Restore it first.')
  if (status !== 403) return failure('Check AWS_ENDPOINT_URL and AWS_REGION.')
  return failure(
    isSigned
      ? 'Check that the credentials allow s3:GetObject and s3:ListBucket there.'
      : `No credentials were found. ${SET_KEYS}`,
    Forbidden,
  )
}

/** One bucket of S3, or of a server that speaks its protocol. */
export async function openS3(address: string, host: Host): Promise<Service> {
  const origin = originOf(address)
  const bucket = origin.slice('s3://'.length)
  if (!/^\w[\w.-]*$/.test(bucket)) {
    const message = `${address} does not start with a bucket's name.\nWrite s3://BUCKET/PATH, with any server in AWS_ENDPOINT_URL. ${SET_KEYS}`
    throw new BatchscopeError('USAGE', message)
  }
  const settings = await awsSettings()
  const ownOrigin = settings.endpoint && new URL(settings.endpoint).origin
  let [keys, renewedAt, clockLeadMs, isSigned] = [keySource(origin), -Infinity, 0, false]

  async function credentials(url: URL, method: string): Promise<Record<string, string>> {
    const isOwn = ownOrigin ? url.origin === ownOrigin : AMAZON.test(url.origin)
    const current = isOwn && !url.search.includes('X-Amz-Signature=') && (await (await keys)())
    if (!current) return {}
    isSigned = true
    const date = new Date(Date.now() - clockLeadMs).toISOString().replace(/[:-]|\.\d+/g, '')
    const headers = { 'X-Amz-Date': date, 'X-Amz-Content-Sha256': NO_BODY }
    const signed = aws4.sign(
      { service: 's3', region: settings.region, method, host: url.host, path: url.pathname + url.search, headers },
      current,
    )
    return signed.headers as Record<string, string>
  }

  function recover({ status, code = '', headers, text }: Refusal): boolean {
    const region = String(headers['x-amz-bucket-region'] ?? /<Region>([^<]*)</.exec(text)?.[1] ?? '')
    if (/^[a-z\d-]+$/.test(region) && (region !== settings.region || status === 301)) settings.region = region
    else if (code === 'RequestTimeTooSkewed') clockLeadMs = Date.now() - Date.parse(headers.date ?? '') || 0
    else if (code === 'AuthorizationHeaderMalformed') return true
    else if (!STALE_KEYS.test(code)) return false
    else if (performance.now() - renewedAt > KEYS_FRESH_MS) [keys, renewedAt] = [keySource(origin), performance.now()]
    return true
  }

  const targetAt = (location: string, rest: string): Target => ({
    location,
    url: () => new URL(bucketUrl(bucket, settings) + rest),
    credentials,
    recover,
    explain: (refusal) => explain(location, refusal, isSigned),
  })

  /** A location has no empty names, so a folder's keys may start in other ways than it does. Listing its parent tells. */
  const spellings = new Map<string, string[]>()
  const plainPrefix = (folder: string): string => (folder === origin ? '' : `${folder.slice(origin.length + 1)}/`)

  function listPage(folder: string, prefix: string, more: ListingPage['next']): Promise<ListingPage | undefined> {
    const query = Object.entries({
      'list-type': '2',
      'encoding-type': 'url',
      delimiter: '/',
      prefix,
      ...more,
    })
    const rest = `?${query.map(([name, value]) => `${name}=${escapePath(value).replaceAll('/', '%2F')}`).join('&')}`
    return request(targetAt(folder, rest), { isFirst: !host.hasAnswered }, async ({ body }) => {
      // A thread that only reads objects need not load an XML parser.
      const [xml, { parseListing }] = await Promise.all([textOf(body), import('./s3-listing.js')])
      return parseListing(xml)
    })
  }

  async function listPrefix(folder: string, prefix: string): Promise<ListingPage['items']> {
    const pages: ListingPage[] = []
    for (let more: ListingPage['next'] = {}; more; more = pages.at(-1)!.next) {
      const page = await listPage(folder, prefix, more)
      if (!page && pages.length === 0) return []
      if (!page || JSON.stringify(page.next) === JSON.stringify(more))
        throw remoteError(folder, 'the server gives no more pages of its listing', 'Run again.')
      pages.push(page)
    }
    return pages.flatMap(({ items }) => items)
  }

  /** Slashes in a row count as one, as they do once the keys are files on a disk. */
  async function list(folder: string): Promise<Map<string, Item> | undefined> {
    const [items, plain] = [new Map<string, Item>(), plainPrefix(folder)]
    const [prefixes, inner] = [new Set(spellings.get(folder) ?? [plain]), new Map<string, string[]>()]
    let exists = folder === origin
    for (const prefix of prefixes) {
      for (const [key, item] of await listPrefix(folder, prefix)) {
        exists = true
        const name = key.slice(prefix.length).replace(/\/$/, '')
        if (name === '') prefixes.add(key)
        if (name === '' || name.endsWith('_$folder$')) continue
        if (item.kind === 'folder') inner.set(name, [...(inner.get(name) ?? []), key])
        else if (prefix !== plain && item.version) item.version.pin = key
        if (item.kind === 'file' && items.get(name)?.kind === 'file' && prefixes.size > 1) {
          const cause = 'several keys stand for it, which differ only by slashes in a row'
          throw unsupportedError(`${folder}/${name}`, cause, 'Delete or rename all of them but one.')
        }
        if (items.get(name)?.kind !== 'folder') items.set(name, item)
      }
    }
    for (const [name, own] of inner)
      if (own.some((key) => key !== `${plain}${name}/`)) spellings.set(`${folder}/${name}`, own)
    return exists ? items : undefined
  }

  async function statAsSpelled(location: string, probe: Probe): Promise<Item | undefined> {
    const asFolder = async (): Promise<Item | undefined> => {
      const page = await listPage(location, plainPrefix(location), { 'max-keys': '1' })
      return page && (page.items.length > 0 || page.next || location === origin) ? { kind: 'folder' } : undefined
    }
    if (location === origin) return asFolder()
    // Some tools mark a folder with an empty object of its name. Either request may be forbidden, and not the other.
    const [file] = await Promise.allSettled([probe()])
    if (file.status === 'rejected' && !(file.reason instanceof Forbidden)) throw file.reason
    const item = file.status === 'fulfilled' ? file.value : undefined
    if (item?.kind === 'file' && item.version!.size > 0) return item
    const folder = await asFolder().catch((error: unknown) => {
      if (!item || !(error instanceof Forbidden)) throw error
    })
    if (!folder && file.status === 'rejected') throw file.reason
    return folder ?? item
  }

  /** What the address names may be missing only as it is spelled. */
  async function stat(location: string, probe: Probe): Promise<Item | undefined> {
    const [item, parent] = [await statAsSpelled(location, probe), parentOf(location)]
    const isNamed = `${resolveLocation(address)}/`.startsWith(`${location}/`) && !PATTERN.test(location)
    if (item || location === origin || !isNamed) return item
    try {
      if (!(await stat(parent, () => Promise.resolve(undefined)))) return undefined
      return (await list(parent))?.get(location.slice(parent.length + 1))
    } catch (error) {
      if (error instanceof Forbidden) return undefined
      throw error
    }
  }

  return {
    target: (location, key) => targetAt(location, escapePath(key ? `/${key}` : location.slice(origin.length))),
    stat,
    list,
  }
}
