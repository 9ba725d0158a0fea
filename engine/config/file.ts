import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { BatchscopeError, messageOf, toBatchscopeError } from '../errors/errors.js'
import { parseConfig } from './parse.js'
import { mapConfigPaths } from './paths.js'
import type { Config } from './schema.js'

export function absolutePath(location: string | URL, folder = '.'): string {
  return location instanceof URL || location.startsWith('file://')
    ? fileURLToPath(location)
    : path.resolve(folder, location)
}

/** Makes every path absolute. Inside the engine and the app, configs are always in this form. */
export function resolvePaths(config: Config, folder: string): Config {
  return mapConfigPaths(config, (location) => absolutePath(location, folder))
}

/** The text of a config file that will be saved in `folder`, with paths relative to it. */
export function formatConfig(config: Config, folder: string): string {
  const relative = (file: string): string => path.relative(folder, file).split(path.sep).join('/') || '.'
  return `${JSON.stringify(mapConfigPaths(config, relative), null, 2)}\n`
}

/** Windows editors and PowerShell's `>` write a byte order mark, and often UTF-16. */
function decodeText(bytes: Buffer): string {
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder('utf-16be').decode(bytes)
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes)
  return new TextDecoder('utf-8', { fatal: true }).decode(bytes)
}

function describeSyntaxError(error: unknown, text: string): string {
  const position = /at position (\d+)/.exec(messageOf(error))
  const reason = messageOf(error).replace(/ in JSON at position.*/s, '')
  return position ? `${reason}, on line ${text.slice(0, Number(position[1])).split('\n').length}` : reason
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
    text = decodeText(bytes)
    json = JSON.parse(text)
  } catch (error) {
    throw invalid(`${describeSyntaxError(error, text)}.\nSave it as UTF-8 JSON, with no comments or trailing commas.`)
  }
  return resolvePaths(parseConfig(json, `config ${location}`), path.dirname(location))
}
