import { createHash } from 'node:crypto'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { setTimeout as delay } from 'node:timers/promises'
import { bucketEnvironment, listenOnLoopback } from './loopback.js'

export const COMMIT = 'c0ffee'.padEnd(40, '0')
const BUCKET = '/bucket'
const HUB_API = /^\/api\/datasets\/owner\/name\/(revision|tree)\/([^/]+)\/?(.*)$/s
const HUB_FILE = /^\/datasets\/owner\/name\/resolve\/[^/]+\/(.*)$/s

export interface Seen {
  method: string
  url: string
  headers: IncomingMessage['headers']
  /** The bytes of an object that were sent. */
  bytes: number
}

/**
 * Serves one set of files on loopback in three ways: as a web server with index pages, as the bucket `bucket` with no
 * check of signatures, and as the Hub's dataset `owner/name`. Its fields make it misbehave.
 */
export class StandIn {
  readonly files = new Map<string, Buffer>()
  readonly seen: Seen[] = []
  origin = ''
  latencyMs = 0
  pageSize = 1000
  ranges = true
  validators = true
  indexes = true
  /** Where the Hub sends requests for files. */
  storage?: StandIn
  /** Answers a request itself when it gives true. */
  intercept?: (request: IncomingMessage, response: ServerResponse) => boolean | undefined
  /** How many of the next answers with data end halfway. */
  cuts = 0
  mostAtOnce = 0
  private atOnce = 0
  private readonly hashes = new WeakMap<Buffer, string>()
  private readonly server = createServer((request, response) => void this.answer(request, response))

  async start(): Promise<this> {
    this.origin = await listenOnLoopback(this.server)
    return this
  }

  /** The variables that lead every client here, and nowhere else. */
  get environment(): Record<string, string> {
    return { ...bucketEnvironment(this.origin), HF_ENDPOINT: this.origin, HF_TOKEN: 'hf_dummy' }
  }

  get bytesSent(): number {
    return this.seen.reduce((sum, { bytes }) => sum + bytes, 0)
  }

  put(files: Record<string, string | Uint8Array>, folder = ''): void {
    for (const [key, content] of Object.entries(files)) this.files.set(folder + key, Buffer.from(content))
  }

  close(): void {
    this.server.close().closeAllConnections()
  }

  private hashOf(bytes: Buffer): string {
    if (!this.hashes.has(bytes)) this.hashes.set(bytes, createHash('sha256').update(bytes).digest('hex'))
    return this.hashes.get(bytes)!
  }

  /** A folder's name ends in a slash. */
  private namesIn(prefix: string, recursive = false): string[] {
    const keys = [...this.files.keys()].filter((key) => key.startsWith(prefix))
    return [
      ...new Set(keys.map((key) => (recursive ? key : prefix + /^[^/]*\/?/.exec(key.slice(prefix.length))![0]))),
    ].sort()
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const seen = { method: request.method!, url: request.url!, headers: request.headers, bytes: 0 }
    this.seen.push(seen)
    this.mostAtOnce = Math.max(this.mostAtOnce, ++this.atOnce)
    if (this.latencyMs > 0) await delay(this.latencyMs)
    this.atOnce--
    if (this.intercept?.(request, response)) return
    const url = new URL(request.url!, this.origin)
    const path = decodeURIComponent(url.pathname)
    if (path === BUCKET) return response.end(this.listBucket(url.searchParams))
    if (HUB_API.test(path)) return this.describeRepository(url, HUB_API.exec(path)!, response)
    const onHub = HUB_FILE.exec(path)?.[1]
    const key = onHub ?? path.slice(path.startsWith(`${BUCKET}/`) ? BUCKET.length + 1 : 1)
    const bytes = this.files.get(key)
    if (bytes && onHub)
      response.setHeader('x-linked-etag', `"${this.hashOf(bytes)}"`).setHeader('x-repo-commit', COMMIT)
    if (bytes && onHub && this.storage)
      return response
        .writeHead(302, { location: `${this.storage.origin}/${encodeURIComponent(key)}?Signature=s` })
        .end()
    if (bytes) return this.send(bytes, seen, response)
    const names = this.indexes && !path.startsWith(`${BUCKET}/`) ? this.namesIn(key.replace(/(?<=[^/])$/, '/')) : []
    if (names.length === 0) return response.writeHead(404).end()
    if (!path.endsWith('/')) return response.writeHead(301, { location: `${url.pathname}/` }).end()
    const links = names.map(
      (name) => `<a href="${encodeURIComponent(name.slice(key.length)).replace(/%2F$/, '/')}">a</a>`,
    )
    return response
      .setHeader('content-type', 'text/html')
      .end(`<a href="../">..</a><a href="?C=N">Name</a>${links.join('')}`)
  }

  private send(bytes: Buffer, seen: Seen, response: ServerResponse): unknown {
    const range = this.ranges ? /(\d+)-(\d*)/.exec(seen.headers.range ?? '') : null
    const start = Number(range?.[1] ?? 0)
    const part = bytes.subarray(start, range?.[2] ? Number(range[2]) + 1 : undefined)
    if (this.validators) response.setHeader('etag', `"${this.hashOf(bytes)}"`)
    if (range && part.length === 0) return response.writeHead(416, { 'content-range': `bytes */${bytes.length}` }).end()
    if (range) response.setHeader('content-range', `bytes ${start}-${start + part.length - 1}/${bytes.length}`)
    response.writeHead(range ? 206 : 200, { 'content-length': part.length })
    if (seen.method === 'HEAD') return response.end()
    seen.bytes = part.length
    if (this.cuts === 0) return response.end(part)
    this.cuts--
    return response.write(part.subarray(0, part.length >> 1), () => response.destroy())
  }

  private listBucket(query: URLSearchParams): string {
    const names = this.namesIn(query.get('prefix')!)
    const from = Number(query.get('continuation-token')?.slice(4) ?? 0)
    const to = from + Math.min(this.pageSize, Number(query.get('max-keys') ?? Infinity))
    const entries = names.slice(from, to).map((name) => {
      const [key, bytes] = [encodeURIComponent(name).replaceAll('%20', '+'), this.files.get(name)]
      return bytes
        ? `<Contents><Key>${key}</Key><ETag>&quot;${this.hashOf(bytes)}&quot;</ETag><Size>${bytes.length}</Size></Contents>`
        : `<CommonPrefixes><Prefix>${key}</Prefix></CommonPrefixes>`
    })
    const next =
      to < names.length ? `<IsTruncated>true</IsTruncated><NextContinuationToken>a+/=${to}</NextContinuationToken>` : ''
    return `<ListBucketResult>${next}${entries.join('')}<EncodingType>url</EncodingType></ListBucketResult>`
  }

  private describeRepository(url: URL, [, call, , folder]: string[], response: ServerResponse): unknown {
    if (call === 'revision') return response.end(JSON.stringify({ id: 'owner/name', sha: COMMIT }))
    const names = this.namesIn(folder && `${folder}/`, /true/i.test(url.searchParams.get('recursive') ?? ''))
    if (names.length === 0) return response.writeHead(404, { 'x-error-code': 'EntryNotFound' }).end()
    const from = Number(url.searchParams.get('cursor') ?? 0)
    url.searchParams.set('cursor', String(from + this.pageSize))
    if (from + this.pageSize < names.length) response.setHeader('link', `<${url.href}>; rel="next"`)
    const entries = names.slice(from, from + this.pageSize).map((path) => {
      const bytes = this.files.get(path)
      if (!bytes) return { type: 'directory', path: path.slice(0, -1), oid: COMMIT, size: 0 }
      const size = bytes.length
      return { type: 'file', path, size, oid: COMMIT, lfs: { oid: this.hashOf(bytes), size, pointerSize: 130 } }
    })
    return response.end(JSON.stringify(entries))
  }
}
