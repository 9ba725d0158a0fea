import type { IncomingHttpHeaders } from 'node:http'
import { formatBytes } from '../../errors/wording.js'
import { uninitialisedBytes } from '../../runtime/memory.js'
import { BLOCK_BYTES, writeBlock } from '../cache/block-store.js'
import { changedError } from '../data-errors.js'
import { cacheLimit } from '../limits.js'
import { readBody } from './connection.js'
import {
  blockAt,
  blockDigest,
  blockName,
  blockVersion,
  BY_CONTENT,
  cacheName,
  type Host,
  type RemoteFile,
} from './blocks.js'
import { request, Setback, type Answer } from './request.js'
import { isHtml, remoteError, type Item, type Service, type Target } from './service.js'
import { traffic } from './traffic.js'

/** Dates are in whole seconds, so a file that is newer than this can change again and keep its date. */
const SETTLED_MS = 2000
/** Downloading this much again for a read is slow, but still ends. */
const SMALL_BYTES = 2 ** 26
const SHORTCUTS_KEPT = 4096

/** Where each large object was last found, which saves the Hub's rationed redirect for each range. */
const shortcuts = new Map<string, URL>()
/** A new buffer for each photo would outlive the young collections, and force a full one every hundred photos. */
const spareBlocks: Uint8Array[] = []

function revisionIn({ etag, 'last-modified': modified }: IncomingHttpHeaders): string | undefined {
  return (typeof etag === 'string' && etag.replace(/^W\/|"/g, '')) || modified
}

function settledRevisionIn(headers: IncomingHttpHeaders): string | undefined {
  const ageMs = (Date.parse(headers.date ?? '') || Date.now()) - Date.parse(headers['last-modified'] ?? '')
  return headers.etag || ageMs >= SETTLED_MS ? revisionIn(headers) : undefined
}

/** Where the answer's bytes start, and the object's size if that is told. */
function spanOf({ status, headers }: Answer): { start: number; size?: number } {
  const [, start = 0, size] = /^bytes (?:(\d+)-\d+|\*)\/(\d+)?/.exec(headers['content-range'] ?? '') ?? []
  const told = status === 200 ? headers['content-length'] : size
  return { start: status === 206 ? Number(start) : 0, size: told === undefined ? undefined : Number(told) }
}

function checkFits(location: string, size: number): void {
  if (size <= Math.max(SMALL_BYTES, 0.8 * cacheLimit())) return
  const cause = `the server ignores ranges, so it must be downloaded whole, and its ${formatBytes(size)} do not fit the cache`
  throw remoteError(location, cause, 'Raise BATCHSCOPE_MAX_CACHE, or download the file yourself.')
}

/** Cuts a whole body into blocks. A short last one is given only once the body has ended as it should. */
async function eachBlock(
  { body }: Answer,
  size: number | undefined,
  take: (bytes: Uint8Array, block: number) => void,
): Promise<number> {
  const buffer = uninitialisedBytes(Math.min(BLOCK_BYTES, size ?? Infinity))
  let done = 0
  await readBody(body, (chunk) => {
    traffic.bytes += chunk.length
    if (done + chunk.length > (size ?? Infinity)) throw new Setback('the answer was longer than the object')
    for (let at = 0; at < chunk.length;) {
      const count = chunk.copy(buffer, done % BLOCK_BYTES, at)
      at += count
      if ((done += count) % BLOCK_BYTES === 0) take(buffer, blockAt(done - 1))
    }
  })
  if (done < (size ?? 0)) throw new Setback('the answer was cut short')
  if (done % BLOCK_BYTES > 0) take(buffer.subarray(0, done % BLOCK_BYTES), blockAt(done))
  return done
}

/** With no version to ask for, only one unbroken answer is sure to be of one version. */
async function takeByContent(host: Host, location: string, answer: Answer): Promise<Item> {
  const { size: told } = spanOf(answer)
  if (told === undefined && !answer.headers['transfer-encoding']) {
    const cause = 'the server does not say how long it is, so a cut download would pass for a whole one'
    throw remoteError(location, cause, 'Download the file yourself, or use a server that sends Content-Length.')
  }
  const service = await host.service()
  let revision = BY_CONTENT
  const size = await eachBlock(answer, told, (bytes, block) => {
    if (block === 0) service.checkStart?.(location, answer.headers, bytes)
    const digest = blockDigest(bytes)
    revision += digest
    writeBlock(cacheName(host, location, `${block} ${digest}`), bytes)
  })
  return { kind: 'file', version: { size, revision } }
}

/** Asks what is at a location. `withBytes` brings its first block too, which is all of a photo. */
export async function probe(host: Host, location: string, withBytes: boolean): Promise<Item | undefined> {
  const service = await host.service()
  const target = service.target(location)
  const isFirst = !host.hasAnswered
  const describe = (answer: Answer): Item | 'unsure' => {
    const [{ size }, revision] = [spanOf(answer), settledRevisionIn(answer.headers)]
    if (service.isFolder?.(location, answer.url, answer.headers)) return { kind: 'folder' }
    return size === undefined || revision === undefined ? 'unsure' : { kind: 'file', version: { size, revision } }
  }
  if (!withBytes) {
    // A signed URL allows only GET, and only the body of a refusal or a page tells its reason.
    let refused = false
    const lenient: Target = { ...target, explain: ({ status }) => void (refused = status !== 404) }
    const told = await request(lenient, { method: 'HEAD', isFirst }, (answer) =>
      Promise.resolve(service.checkStart && isHtml(answer.headers) ? ('unsure' as const) : describe(answer)),
    )
    if (told !== 'unsure' && !refused) return told
  }
  const first = await request(target, { range: () => [0, BLOCK_BYTES], isFirst }, async (answer) => {
    const item = describe(answer)
    const { start, size } = spanOf(answer)
    const isWhole = answer.status === 200 || (size !== undefined && size === Number(answer.headers['content-length']))
    if (answer.status === 416)
      return item === 'unsure' ? { kind: 'file' as const, version: { size: 0, revision: BY_CONTENT } } : item
    if (item === 'unsure') return isWhole ? takeByContent(host, location, answer) : item
    if (item.kind === 'folder' || start > 0) return item
    const file = { ...item.version!, host, location }
    if (isWhole) checkFits(location, file.size)
    if (isWhole || Number(answer.headers['content-length']) === BLOCK_BYTES)
      await eachBlock(answer, isWhole ? size : BLOCK_BYTES, (bytes, block) => {
        if (block === 0) service.checkStart?.(location, answer.headers, bytes)
        writeBlock(blockName(file, block), bytes)
      })
    return item
  })
  return first === 'unsure' ? request(target, {}, (answer) => takeByContent(host, location, answer)) : first
}

function checkVersion(file: RemoteFile, service: Service, answer: Answer): void {
  const { size = file.size } = spanOf(answer)
  const differs = (): boolean =>
    !file.revision.startsWith(BY_CONTENT) && (revisionIn(answer.headers) ?? file.revision) !== file.revision
  if (answer.status === 416 || size !== file.size || (service.hasChanged?.(file, answer.hops) ?? differs()))
    throw changedError(file.location, 'changed')
}

/**
 * Fetches a range of exactly this version, into `bytes` if they are given. Whole blocks of it go to the cache as they
 * come, as does all that a server sends unasked.
 */
export async function download(file: RemoteFile, start: number, end: number, bytes?: Uint8Array): Promise<void> {
  const { host, location, size } = file
  const service = await host.service()
  const isPart = end - start < size
  let reached = start
  let filling: Uint8Array | undefined

  function keep(content: Uint8Array, block: number): void {
    if (file.revision.startsWith(BY_CONTENT) && blockDigest(content) !== blockVersion(file, block))
      throw changedError(location, 'changed')
    writeBlock(blockName(file, block), content)
  }

  async function takeAll(answer: Answer): Promise<void> {
    if (isPart) checkFits(location, size)
    await eachBlock(answer, size, (content, block) => {
      keep(content, block)
      const at = block * BLOCK_BYTES - start
      if (bytes && at < bytes.length)
        bytes.set(content.subarray(Math.max(0, -at), Math.max(0, bytes.length - at)), Math.max(0, at))
    })
    reached = end
  }

  function takeChunk(chunk: Buffer): void {
    traffic.bytes += chunk.length
    if (bytes) chunk.copy(bytes, reached - start)
    for (let at = 0; at < chunk.length && reached < end;) {
      const within = reached % BLOCK_BYTES
      filling ??= spareBlocks.pop() ?? uninitialisedBytes(BLOCK_BYTES)
      const count = chunk.copy(filling, within, at, at + end - reached)
      at += count
      reached += count
      if ((within + count === BLOCK_BYTES || reached === size) && reached - count - within >= start)
        keep(filling.subarray(0, within + count), blockAt(reached - 1))
    }
    if (reached === end && filling) filling = void spareBlocks.push(filling)
  }

  async function takePart(answer: Answer): Promise<void> {
    const before = reached
    if (!answer.headers['content-range'] || spanOf(answer).start !== reached)
      throw new Setback('the server sent another range than was asked for')
    await readBody(answer.body, takeChunk)
    if (reached === before) throw new Setback('the answer was cut short')
  }

  // A server may send less than the range, and is then asked for the rest.
  while (reached < end) {
    const key = `${host.scope} ${location} ${file.revision}`
    const question = {
      range: (): [number, number] => [Math.min(reached, end - 1), end],
      shortcut: shortcuts.get(key),
    }
    const found = await request(service.target(location, file.pin), question, async (answer) => {
      checkVersion(file, service, answer)
      if (isPart) host.honoursRanges = answer.status === 206
      if (shortcuts.size >= SHORTCUTS_KEPT) shortcuts.clear()
      if (isPart && answer.hops.length > 1) shortcuts.set(key, answer.url)
      if (reached < end) await (answer.status === 206 ? takePart(answer) : takeAll(answer))
      return true
    })
    if (!found) throw changedError(location, 'was moved or deleted')
  }
}
