import path from 'node:path'
import { unescape } from 'node:querystring'
import { fileURLToPath } from 'node:url'

/* A location is an absolute path, or else a URL. The names in either are plain text, with no percent escapes. */

/** One letter would be a Windows drive. */
const ORIGIN = /^([a-z][a-z\d+.-]+):\/\/[^/]*/i

/** What JSON makes of a Windows path such as `data\train\new`. */
export const ESCAPED = /[\b\f\n\r\t]/
export const BACKSLASH_ADVICE =
  'In JSON a backslash starts an escape, such as \\t for a tab. Write a Windows path with / ("C:/data/train"), ' +
  'or double each backslash ("C:\\\\data\\\\train").'

export function schemeOf(location: string): string {
  return ORIGIN.exec(location)?.[1].toLowerCase() ?? 'file'
}

/** Whether it names something that is not on this machine. */
export function isUrl(location: string): boolean {
  return schemeOf(location) !== 'file'
}

/** A URL's scheme and host, or its bucket. */
export function originOf(url: string): string {
  return ORIGIN.exec(url)![0]
}

/** The location of a path or URL as a user gave it. A web address loses its login, its query and its escapes. */
export function resolveLocation(given: string): string {
  if (/^file:\/\//i.test(given)) return path.resolve(fileURLToPath(given))
  if (!ORIGIN.test(given)) return path.resolve(given)
  const web = /^(https?:\/\/)(?:[^/]*@)?([^?#]*)/i.exec(given)
  return joinLocation(web ? web[1] + unescape(web[2]) : given, '')
}

/** The location that a POSIX path leads to from `folder`. */
export function joinLocation(folder: string, key: string): string {
  const origin = ORIGIN.exec(folder)?.[0]
  if (origin === undefined) return path.join(folder, key)
  return origin + path.posix.join('/', folder.slice(origin.length), key).replace(/\/$/, '')
}

/** A topmost folder is its own parent. */
export function parentOf(location: string): string {
  return joinLocation(location, '..')
}
