import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { BatchscopeError, messageOf, toBatchscopeError } from '../errors/errors.js'
import { isPointer, pointerError } from '../storage/lfs.js'
import { BACKSLASH_ADVICE, ESCAPED } from '../storage/location.js'
import { withoutSecrets } from '../storage/secrets.js'
import { parseConfig } from './parse.js'
import { mapConfigPaths } from './paths.js'
import type { Config } from './schema.js'
import { keepToolsAsWritten } from './written-tools.js'

const URL_START = /^[a-z][a-z\d+.-]+:\/\//i
/** One that starts no escape, or that takes the closing quote of a folder's name. */
const LONE_BACKSLASH = /\\([^"/bfnrtu]|u(?![\da-fA-F]{4})|"\s*[,}\]])/

/** A URL of another scheme is left for storage to open or refuse, with its secrets masked. */
export function absolutePath(location: string | URL, folder = '.'): string {
  // Only in a web address do escapes stand for something.
  const given =
    typeof location === 'string' || /^(file|https?):/.test(location.href) ? String(location) : decodeURI(location.href)
  if (given.startsWith('file://')) return fileURLToPath(given)
  return URL_START.test(given) ? withoutSecrets(given) : path.resolve(folder, given)
}

/** Makes every path absolute. Inside the engine and the app, configs are always in this form. */
export function resolvePaths(config: Config, folder: string): Config {
  return mapConfigPaths(config, (location) => absolutePath(location, folder))
}

/** The text of a config file that will be saved in `folder`, with paths relative to it. */
export function formatConfig(config: Config, folder: string): string {
  const relative = (file: string): string =>
    URL_START.test(file) ? file : path.relative(folder, file).split(path.sep).join('/') || '.'
  return `${JSON.stringify(mapConfigPaths(config, relative), null, 2)}\n`
}

function describeSyntaxError(error: unknown, text: string): string {
  const position = /at position (\d+)/.exec(messageOf(error))
  const reason = messageOf(error).replace(/ in JSON at position.*/s, '')
  return position ? `${reason}, on line ${text.slice(0, Number(position[1])).split('\n').length}` : reason
}

function textsIn(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(textsIn)
}

function pathsIn(config: Config): string[] {
  const { files, media, splitLists } = config.dataset
  const paths = textsIn([files, media, splitLists])
  mapConfigPaths(config, (each) => (paths.push(each), each))
  return paths
}

/** Reads and validates a config file, and makes its paths absolute. */
export async function readConfigFile(file: string | URL): Promise<Config> {
  const location = absolutePath(file)
  const invalid = (problem: string): BatchscopeError =>
    new BatchscopeError('CONFIG_INVALID', `Cannot read config ${location}: ${problem}`)
  const bytes = await readFile(location).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') throw invalid('there is no such file.\nCheck the path.')
    if (error.code !== 'EISDIR') throw toBatchscopeError(error)
    throw invalid('it is a folder.\nGive a JSON file such as { "version": 1, "dataset": { "path": "…" } }.')
  })
  let text = ''
  let json: unknown
  try {
    text = await (await import('../storage/text.js')).decodeText(bytes)
    json = JSON.parse(text)
  } catch (error) {
    if (isPointer(bytes)) throw pointerError(location)
    const hasWindowsPath = LONE_BACKSLASH.test(text.replaceAll('\\\\', ''))
    const fix = hasWindowsPath ? BACKSLASH_ADVICE : 'Save it as UTF-8 JSON, with no comments or trailing commas.'
    throw invalid(`${describeSyntaxError(error, text)}.\n${fix}`)
  }
  await keepToolsAsWritten(json, text)
  const config = parseConfig(json, `config ${location}`)
  const escaped = pathsIn(config).find((each) => ESCAPED.test(each))
  if (escaped) throw invalid(`the path ${JSON.stringify(escaped)} holds a control character.\n${BACKSLASH_ADVICE}`)
  return resolvePaths(config, path.dirname(location))
}
