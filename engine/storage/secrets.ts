import { BatchscopeError } from '../errors/errors.js'

/*
 * A URL's password or signature is masked where it comes in, so no config, message or stored state can hold it. The
 * whole URL waits in BATCHSCOPE_URLS, which new threads inherit, and which a user sets to run a masked config.
 */

export const MASKED_NOTE =
  "The URL's password or signature is not saved. Set BATCHSCOPE_URLS to the whole URL wherever this runs."

const MASK = '***'
/** A password may hold a slash that nobody escaped, as an AWS secret key does. */
const LOGIN = /^((?!ssh:|file:)[a-z][a-z\d+.-]+:\/\/)(?:[^/?#]*|[^/:@[]*:(?!\d*(?:[/?#]|$))[^@]*)@/i
const WEB = /^(https?:\/\/[^?#]*)(?:\?([^#]*))?/i
const SECRET_NAME = /sig|token|key|secret|pass|pwd|auth|credential|policy|jwt|session|hmac|hash|md5|code|ticket/i
/** These choose what is read, so they stay. */
const PLAIN_NAME = /^(id|file(name)?|name|path|split|version(id)?|generation|rev(ision)?|ref|download|raw|dl|alt)$/i
const RANDOM_LENGTH = 16

function maskQuery(query: string): string {
  const pairs = query.split('&').map((pair) => /^(?:([^=]*)=)?(.*)$/s.exec(pair)!.slice(1) as [string?, string?])
  const isSecret = ([name = '', value = '']: (typeof pairs)[number]): boolean =>
    !PLAIN_NAME.test(name) && (SECRET_NAME.test(name) || value.length >= RANDOM_LENGTH)
  if (!pairs.some(isSecret)) return query
  // Dates and the like go too, so that a URL which is signed anew has the same mask.
  return pairs.map(([name, value]) => (name ? `${name}=${PLAIN_NAME.test(name) ? value : MASK}` : MASK)).join('&')
}

function masked(url: string): string {
  const hidden = url.replace(LOGIN, `$1${MASK}@`)
  const web = WEB.exec(hidden)
  return web ? web[1] + (web.at(2) ? `?${maskQuery(web[2])}` : '') : hidden
}

export function isMasked(url: string): boolean {
  return url.includes(`//${MASK}@`) || /^http.*\?(.*[=&])?\*{3}(&|$)/i.test(url)
}

function wholeUrls(): string[] {
  return process.env.BATCHSCOPE_URLS?.split(/\s+(?=https?:\/\/)/i).map((url) => url.trim()) ?? []
}

/** The form of a URL that may be shown and stored. This process can go on reading through it. */
export function withoutSecrets(url: string): string {
  const hidden = masked(url)
  if (isMasked(hidden) && !isMasked(url) && WEB.test(url)) {
    process.env.BATCHSCOPE_URLS = [url, ...wholeUrls().filter((other) => masked(other) !== hidden)].join(' ')
  }
  return hidden
}

/** Only for what makes the requests. */
export function withSecrets(url: string): string {
  const whole = isMasked(url) && WEB.test(url) ? wholeUrls().find((other) => masked(other) === url) : url
  if (whole !== undefined) return whole
  const message =
    `Cannot read ${url}: its password or signature is never saved, and was not given.\n` +
    'Open the whole URL again, or set BATCHSCOPE_URLS to it.'
  throw new BatchscopeError('CONFIG_INVALID', message, { path: 'dataset.path' })
}
