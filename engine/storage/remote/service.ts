import type { IncomingHttpHeaders } from 'node:http'
import { BatchscopeError } from '../../errors/errors.js'

/** One version of an object. */
export interface Version {
  size: number
  revision: string
  /** What the service needs to ask for this very version, such as a commit, or a key that is spelled otherwise. */
  pin?: string
}

/** A listing may name a file without telling its version. */
export type Item = { kind: 'folder' } | { kind: 'file'; version?: Version }

/** An answer that is neither the data nor a redirect. */
export interface Refusal {
  status: number
  /** The service's own word for it, such as `NoSuchKey`. */
  code?: string
  headers: IncomingHttpHeaders
  text: string
}

/** How to ask one service for one thing. */
export interface Target {
  /** Names it in errors, which never show a URL that was asked for. */
  location: string
  url(): URL
  /** Called for each hop, and gives credentials only to the host that they are for. */
  credentials(url: URL, method: string): Record<string, string> | Promise<Record<string, string>>
  /** Mends what it can, such as a region or an expired key, and says whether to ask again. */
  recover?(refusal: Refusal): boolean
  /** The error for a refusal. Undefined means that there is no such object. */
  explain(refusal: Refusal): BatchscopeError | undefined
}

export interface Service {
  target(location: string, pin?: string): Target
  /** By their paths from the folder. A service may give all that lies deeper as well. */
  list(folder: string): Promise<Map<string, Item> | undefined>
  /** `probe` asks for the object itself. */
  stat(location: string, probe: () => Promise<Item | undefined>): Promise<Item | undefined>
  /** Whether an answer is the page of a folder. It throws for a page that stands in for the object. */
  isFolder?(location: string, url: URL, headers: IncomingHttpHeaders): boolean
  /** Throws for a page that came under the object's own name. `start` is its first block. */
  checkStart?(location: string, headers: IncomingHttpHeaders, start: Uint8Array): void
  /** Whether the hops of an answer show another version. By default, the last one's ETag or date tells. */
  hasChanged?(version: Version, hops: IncomingHttpHeaders[]): boolean
}

/** Servers that hide what they hold give this for a missing object too, so it matters only if the object is needed. */
export class Forbidden extends BatchscopeError {}

/** No sample is to blame for what a server or the network does. */
export function remoteError(location: string, cause: string, fix: string, as = BatchscopeError): BatchscopeError {
  return new as('MACHINE_FAULT', `Cannot read ${location}: ${cause}.\n${fix}`)
}

export function isHtml(headers: IncomingHttpHeaders): boolean {
  return /^text\/html/i.test(headers['content-type'] ?? '')
}

export function describeRefusal({ status, code }: Refusal): string {
  return `the server answered ${status}${code ? ` (${code})` : ''}`
}

/** Escapes all but what RFC 3986 calls unreserved, as AWS's signatures need, and keeps the slashes. */
export function escapePath(path: string): string {
  const escape = (character: string): string => `%${character.charCodeAt(0).toString(16).toUpperCase()}`
  return encodeURIComponent(path.toWellFormed())
    .replace(/[!'()*]/g, escape)
    .replaceAll('%2F', '/')
}
