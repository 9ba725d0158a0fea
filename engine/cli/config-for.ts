import { stat } from 'node:fs/promises'
import { absolutePath, readConfigFile } from '../config/file.js'
import { parseConfig } from '../config/parse.js'
import { configFileAt } from '../config/probe.js'
import { CONFIG_VERSION, type Config } from '../config/schema.js'
import { BatchscopeError, toBatchscopeError } from '../errors/errors.js'
import { plural } from '../errors/wording.js'
import { openSource, selectSplit, type SourceOptions } from '../formats/open.js'
import type { Source } from '../formats/source.js'
import { suggestedConfig } from '../service/workspace/starting-config.js'
import { isUrl } from '../storage/location.js'

export interface Configured {
  config: Config
  source: Source
}

/** What only `init` can add to a path. */
export interface Answers {
  format?: string
  /** Which of a question's readings to take, from 1. */
  reading?: number
}

const SMALL_FILE_BYTES = 2 ** 20

/** A config may have any name, or come through a pipe. A missing `loader.json` is reported as a config. */
export async function writtenConfig(location: string): Promise<Config | undefined> {
  if (isUrl(location)) return undefined
  const found = await stat(location).catch(() => undefined)
  if (!found)
    return /^[^*?{[]*\.json$/i.test(location) && !/\.zip\//i.test(location) ? readConfigFile(location) : undefined
  if (/\.json$/i.test(location)) return configFileAt(location)
  if (found.isDirectory() || found.size > SMALL_FILE_BYTES) return undefined
  return found.isFile() ? readConfigFile(location).catch(() => undefined) : readConfigFile(location)
}

async function opened(config: Config, work: SourceOptions, reading?: number): Promise<Configured> {
  try {
    return { config, source: await openSource(config.dataset, work) }
  } catch (error) {
    const { readings } = toBatchscopeError(error).details
    if (!readings || reading === undefined) throw error
    if (reading > readings.length) {
      const message = `--reading is ${reading}, and this data has ${plural(readings.length, 'reading')}.`
      throw new BatchscopeError('USAGE', `${message}\nLeave it out to list them.`)
    }
    return opened(parseConfig({ ...config, dataset: readings[reading - 1].dataset }), work)
  }
}

/** Opens a command's PATH. A config file is taken as it is, and a dataset gets the config that the app starts with. */
export async function configFor(location: string, work: SourceOptions, answers?: Answers): Promise<Configured> {
  return configured(location, await writtenConfig(location), work, answers)
}

/** `configFor`, where PATH has been read already. */
export async function configured(
  location: string,
  written: Config | undefined,
  work: SourceOptions,
  answers: Answers = {},
): Promise<Configured> {
  if (location === '') throw new BatchscopeError('USAGE', 'The path is empty.\nGive a loader.json, or a dataset.')
  const { format, reading } = answers
  const dataset = { path: absolutePath(location), ...written?.dataset, ...(format && { format }) }
  const { config, source } = await opened(parseConfig({ version: CONFIG_VERSION, ...written, dataset }), work, reading)
  return { config: written ? config : suggestedConfig(config, source, selectSplit(source).split), source }
}
