import { unescape } from 'node:querystring'
import { BatchscopeError } from '../../../errors/errors.js'
import { originOf, resolveLocation } from '../../location.js'
import { withSecrets } from '../../secrets.js'
import type { Host } from '../blocks.js'
import { request, textOf } from '../request.js'
import {
  describeRefusal,
  escapePath,
  Forbidden,
  isHtml,
  remoteError,
  type Item,
  type Refusal,
  type Service,
  type Target,
} from '../service.js'

const LINK = /<a\s[^>]*?\bhref\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/gi
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" }
const PAGE_START = /^\s*<(!doctype html|html|head|body)\b/i
const PATTERN = /[*{[]/
const NAME_THE_FILES = 'name the files with a brace pattern, such as shard-{000..127}.tar, or in "dataset.files".'

function pageError(location: string): BatchscopeError {
  const cause = 'the server sends a web page in its place, such as a login'
  return remoteError(location, cause, 'Check the network, and use a direct link.', Forbidden)
}

function explain(location: string, refusal: Refusal): BatchscopeError | undefined {
  const { status } = refusal
  if (status === 404 || status === 410) return undefined
  const fix = 'Check the address, its password, and that its signature has not expired.'
  return remoteError(location, describeRefusal(refusal), fix, status === 400 || status === 403 ? Forbidden : undefined)
}

/** What an index page links to directly beneath itself, as Apache, nginx and Python's http.server write them. */
function linksIn(html: string, page: URL): Map<string, Item> {
  const folder = new URL(page.pathname.replace(/\/?$/, '/'), page.origin)
  const base = unescape(folder.pathname)
  const items = new Map<string, Item>()
  for (const match of html.matchAll(LINK)) {
    const written = (match.at(1) ?? match.at(2) ?? match[3]).replace(
      /&(?:#(x?[\da-f]{1,5})|(\w+));/gi,
      (all, code?: string, name = '') =>
        code ? String.fromCodePoint(Number(`0${code}`) || 0xfffd) : (ENTITIES[name as string] ?? all),
    )
    const link = URL.parse(written, folder.href)
    const path = link?.origin === folder.origin ? unescape(link.pathname) : ''
    const [, name, slash] = (path.startsWith(base) && /^([^/]+)(\/?)$/.exec(path.slice(base.length))) || []
    if (name && name !== '..' && name !== '.') items.set(name, { kind: slash ? 'folder' : 'file' })
  }
  return items
}

/** Any web server. `address` is what the user gave, whose login and query serve for all on that origin. */
export function openWeb(address: string, host: Host): Service {
  const given = URL.parse(withSecrets(address))
  if (!given) {
    const message = `${address} is not a valid URL.\nCheck it. In a password, write / as %2F, # as %23 and ? as %3F.`
    throw new BatchscopeError('USAGE', message)
  }
  const opened = resolveLocation(address)
  const login = `${unescape(given.username)}:${unescape(given.password)}`
  const authorization = `Basic ${Buffer.from(login).toString('base64')}`
  const names = given.pathname.split('/')
  /** The address's folders, longest first, as they were typed: a signature or a %2F allows no other spelling. */
  const spellings = names
    .map((_, at) => names.slice(0, names.length - at).join('/'))
    .map((typed) => [unescape(typed), typed])

  function target(location: string, ending = ''): Target {
    const path = location.slice(originOf(location).length)
    const [plain, typed] = spellings.find(([start]) => path === start || path.startsWith(`${start}/`))!
    return {
      location,
      url: () => new URL(given!.origin + typed + escapePath(path.slice(plain.length)) + ending + given!.search),
      credentials: ({ origin }): Record<string, string> =>
        login !== ':' && origin === given!.origin ? { authorization } : {},
      explain: (refusal) => explain(location, refusal),
    }
  }

  return {
    target: (location) => target(location),
    isFolder(location, { pathname }, headers) {
      if (!isHtml(headers)) return false
      const [asked, reached] = [target(location).url().pathname, pathname.replace(/\/$/, '')].map((path) =>
        unescape(path).split('/').at(-1),
      )
      // Some servers call every file HTML, so a name with an extension needs the redirect that adds a slash.
      if (asked === reached) return !/\.\w+$/.test(pathname)
      throw pageError(location)
    },
    checkStart(location, headers, start) {
      if (
        isHtml(headers) &&
        !/\.x?html?$/i.test(location) &&
        PAGE_START.test(Buffer.from(start.subarray(0, 256)).toString())
      )
        throw pageError(location)
    },
    async stat(location, probe) {
      // Most servers show nothing for a folder, so one is taken on trust.
      const isPlain = !PATTERN.test(location.slice(originOf(location).length))
      if (isPlain && (opened.startsWith(`${location}/`) || (location === opened && given.pathname.endsWith('/'))))
        return { kind: 'folder' }
      const mayBeFolder = isPlain && location === opened && !/\.\w+$/.test(given.pathname) && !given.search
      if (!mayBeFolder) return probe()
      const item = await probe().catch((error: unknown) => {
        if (!(error instanceof Forbidden)) throw error
      })
      return item ?? { kind: 'folder' }
    },
    async list(folder) {
      const unlisted = (cause: string): BatchscopeError =>
        remoteError(
          folder,
          `it is no file, and no folder with an index page (${cause})`,
          `Check the address. If it is a folder, ${NAME_THE_FILES}`,
          Forbidden,
        )
      const page: Target = {
        ...target(folder, '/'),
        explain: (refusal) => (refusal.status === 401 ? explain(folder, refusal) : unlisted(describeRefusal(refusal))),
      }
      const items = await request(page, { isFirst: !host.hasAnswered }, async ({ headers, body, url }) =>
        isHtml(headers) ? linksIn(await textOf(body), url) : undefined,
      )
      if (!items) throw unlisted('the answer is not HTML')
      return items
    },
  }
}
