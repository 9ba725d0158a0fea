import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { buffer } from 'node:stream/consumers'
import type { Config } from './schema.js'

const LARGEST_CONFIG_BYTES = 64 << 20
const HEAD_BYTES = 2 << 20
const RECORDS = /^[\s\xbb-\xff]*(\[|\{.*\}[ \t]*[\r\n]\s*\{)/
const COCO_LIST = /"(images|annotations)"\s*:\s*\[\s*\{/

/** A `.json` file is a config unless it is plainly data, so that a broken config is reported as one. */
export async function configFileAt(path: string): Promise<Config | undefined> {
  const file = /\.json$/i.test(path) ? await stat(path).catch(() => undefined) : undefined
  if (!file?.isFile() || file.size > LARGEST_CONFIG_BYTES) return undefined
  // Without its zeros and its byte-order mark, UTF-16 shows the same brackets.
  const textUpTo = async (end: number): Promise<string> =>
    (await buffer(createReadStream(path, { end, highWaterMark: HEAD_BYTES }))).toString('latin1').replaceAll('\0', '')
  if (RECORDS.test(await textUpTo(HEAD_BYTES)) || COCO_LIST.test(await textUpTo(file.size))) return undefined
  // Validating takes zod, which is slow to load.
  return (await import('./file.js')).readConfigFile(path)
}
