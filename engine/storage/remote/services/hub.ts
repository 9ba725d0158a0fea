import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import path from 'node:path'
import { unescape } from 'node:querystring'
import { BatchscopeError } from '../../../errors/errors.js'
import { parentOf, resolveLocation } from '../../location.js'
import type { Host } from '../blocks.js'
import { request, Setback, textOf } from '../request.js'
import {
  describeRefusal,
  escapePath,
  remoteError,
  type Item,
  type Refusal,
  type Service,
  type Target,
} from '../service.js'
import { endpointFrom } from './endpoint.js'

/** Two kinds of revision have slashes that need no escaping. */
const REPOSITORY = /^hf:\/\/datasets\/([^/@]+\/[^/@]+)(?:@(refs\/(?:convert\/[\w.-]+|pr\/\d+)|[^/]+))?(?=\/|$)/i
const NEXT_PAGE = /<([^>]+)>\s*;\s*rel="?next"?/

interface TreeEntry {
  type: string
  path: string
  size: number
  oid: string
  lfs?: { oid: string; size: number }
}

/** Read for each use, since `hf auth login` may renew it during a run. */
function findToken(): string | undefined {
  const { HF_TOKEN, HUGGING_FACE_HUB_TOKEN, HF_TOKEN_PATH, HF_HOME, XDG_CACHE_HOME } = process.env
  const home = HF_HOME || path.join(XDG_CACHE_HOME || path.join(homedir(), '.cache'), 'huggingface')
  try {
    return (
      HF_TOKEN ||
      HUGGING_FACE_HUB_TOKEN ||
      readFileSync(HF_TOKEN_PATH || path.join(home, 'token'), 'utf8')
    ).trim()
  } catch {
    return undefined
  }
}

function explain(location: string, refusal: Refusal): BatchscopeError | undefined {
  const { status, code } = refusal
  if (code === 'RevisionNotFound')
    return remoteError(location, 'the dataset has no such revision', 'Check what follows the @.')
  if (code === 'GatedRepo') {
    return remoteError(
      location,
      'the dataset is gated',
      'Accept its terms on the Hub, and set HF_TOKEN to a token of that account.',
    )
  }
  if (status === 404 && code !== 'RepoNotFound') return undefined
  return remoteError(
    location,
    describeRefusal(refusal),
    "Check the dataset's name. If it is private, set HF_TOKEN to a token that may read it.",
  )
}

/** One dataset repository of the Hugging Face Hub, held at the commit that its revision names when it is opened. */
export function openHub(address: string, host: Host): Service {
  const match = REPOSITORY.exec(resolveLocation(address))
  if (!match) {
    throw new BatchscopeError(
      'USAGE',
      `${address} names no dataset on the Hub.\nWrite hf://datasets/OWNER/NAME[@REVISION][/PATH].`,
    )
  }
  const [top, name, revision] = [match[0], escapePath(match[1]), encodeURIComponent(unescape(match.at(2) ?? 'main'))]
  const endpoint = endpointFrom('HF_ENDPOINT', process.env.HF_ENDPOINT || 'https://huggingface.co')
  const { origin } = new URL(endpoint)
  const inside = (location: string): string => location.slice(top.length + 1)
  const shallow = new Map<string, Promise<Map<string, Item> | undefined>>()
  let token = findToken()
  let commit: Promise<string> | undefined

  const targetAt = (location: string, url: string): Target => ({
    location,
    url: () => new URL(url),
    credentials: (to): Record<string, string> =>
      token && to.origin === origin ? { authorization: `Bearer ${token}` } : {},
    recover: ({ status }) => status === 401 && token !== (token = findToken()),
    explain: (refusal) => explain(location, refusal),
  })

  function getJson<T>(location: string, url: string): Promise<{ value: T; next?: string } | undefined> {
    return request(targetAt(location, url), { isFirst: !host.hasAnswered }, async ({ headers, body, url: from }) => {
      const [text, next] = [await textOf(body), NEXT_PAGE.exec(String(headers.link))?.[1]]
      try {
        return { value: JSON.parse(text) as T, next: next && new URL(next, from).href }
      } catch {
        throw new Setback('the answer was cut short, or is not from the Hub')
      }
    })
  }

  async function findCommit(): Promise<string> {
    const info = await getJson<{ sha?: string }>(
      top,
      `${endpoint}/api/datasets/${name}/revision/${revision}?expand=sha`,
    )
    return info?.value.sha ?? revision
  }

  async function list(folder: string, recursive: boolean): Promise<Map<string, Item> | undefined> {
    const pin = await (commit ??= findCommit())
    const prefix = inside(folder) && `${inside(folder)}/`
    const items = new Map<string, Item>()
    let url: string | undefined =
      `${endpoint}/api/datasets/${name}/tree/${pin}${prefix && `/${escapePath(inside(folder))}`}?recursive=${recursive}`
    for (let pages = 0; url; pages++) {
      const page: { value: TreeEntry[]; next?: string } | undefined = await getJson<TreeEntry[]>(folder, url)
      if (!page && pages === 0) return undefined
      if (!page) throw remoteError(folder, 'a page of its listing is missing', 'Run again.')
      for (const { type, path: full, size, oid, lfs } of page.value.filter((entry) => entry.path.startsWith(prefix))) {
        const key = full.slice(prefix.length)
        for (let end = key.indexOf('/'); end >= 0; end = key.indexOf('/', end + 1))
          items.set(key.slice(0, end), { kind: 'folder' })
        items.set(
          key,
          type === 'file'
            ? { kind: 'file', version: { size: lfs?.size ?? size, revision: lfs?.oid ?? oid, pin } }
            : { kind: 'folder' },
        )
      }
      url = page.next
    }
    return items
  }

  function listOnce(folder: string): Promise<Map<string, Item> | undefined> {
    if (!shallow.has(folder)) shallow.set(folder, list(folder, false))
    shallow.get(folder)!.catch(() => shallow.delete(folder))
    return shallow.get(folder)!
  }

  const holds = (location: string): boolean => `${location}/`.startsWith(`${top}/`)
  return {
    target: (location, pin = revision) =>
      targetAt(location, `${endpoint}/datasets/${name}/resolve/${pin}/${escapePath(inside(location))}`),
    // The Hub rations its listings, so one covers all the folders beneath.
    list: async (folder) => (holds(folder) ? list(folder, true) : undefined),
    async stat(location) {
      if (location === top) return (await listOnce(top)) && { kind: 'folder' }
      return holds(location) ? (await listOnce(parentOf(location)))?.get(path.posix.basename(location)) : undefined
    },
    // A commit cannot change, but a mirror may serve another. The ETag of the Hub's storage is a different hash.
    hasChanged({ revision: wanted, pin }, [first]) {
      if (pin !== revision && (first['x-repo-commit'] ?? pin) !== pin) return true
      const told = first['x-linked-etag'] ?? (first['x-repo-commit'] && !first.location ? first.etag : undefined)
      const id = String(told ?? '').replace(/^W\/|"/g, '')
      return id.length === wanted.length && id !== wanted
    },
  }
}
