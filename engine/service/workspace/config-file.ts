import { readFile, stat } from 'node:fs/promises'
import path from 'node:path'
import { absolutePath } from '../../config/file.js'
import { parseConfig } from '../../config/parse.js'
import { mapConfigPaths } from '../../config/paths.js'
import { configFileAt } from '../../config/probe.js'
import type { Config } from '../../config/schema.js'
import { placeFrom } from '../../export/places.js'
import { runTask } from '../../runtime/task.js'
import { writeAtomically } from '../../runtime/write-file.js'
import { decodeText } from '../../storage/text.js'
import { digestOf } from './preferences.js'

const QUICK_TO_PARSE_BYTES = 2 ** 20

/** A config file, as it was read. */
export interface ConfigFile {
  config: Config
  /** Of its JSON alone, so that a change in Batchscope's defaults is not taken for a change in the file. */
  digest: string
  /** How the file writes each of the config's absolute paths. */
  spellings: Map<string, string>
}

/** A large JSON file, such as COCO's annotations, is parsed before it proves to be no config. */
async function configAt(location: string, signal?: AbortSignal): Promise<Config | undefined> {
  const size = location.toLowerCase().endsWith('.json') ? (await stat(location).catch(() => undefined))?.size : 0
  if ((size ?? 0) <= QUICK_TO_PARSE_BYTES) return configFileAt(location)
  return runTask(new URL('./config-task.js', import.meta.url), location, { signal })
}

/** Undefined when `location` is a dataset. */
export async function readConfigAt(location: string, signal?: AbortSignal): Promise<ConfigFile | undefined> {
  const config = await configAt(location, signal)
  if (!config) return undefined
  const json: unknown = JSON.parse(await decodeText(await readFile(location)))
  const spellings = new Map<string, string>()
  mapConfigPaths(parseConfig(json), (written) => {
    spellings.set(absolutePath(written, path.dirname(location)), written)
    return written
  })
  return { config, digest: digestOf(JSON.stringify(json)), spellings }
}

/** Paths are written as an export writes them, unless `spellings` has them. */
export async function writeConfigAt(file: string, config: Config, spellings?: ConfigFile['spellings']): Promise<void> {
  const place = await placeFrom(path.dirname(file))
  const placed = mapConfigPaths(config, (location) => spellings?.get(location) ?? place(location))
  await writeAtomically(file, `${JSON.stringify(placed, null, 2)}\n`)
}
