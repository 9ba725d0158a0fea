import { readFile, stat } from 'node:fs/promises'
import { readConfigFile } from './file.js'
import type { Config } from './schema.js'

const LARGEST_CONFIG_BYTES = 64 << 20
const COCO_LIST = /"(images|annotations)"\s*:\s*\[\s*\{/

/** A `.json` file is a config unless it is plainly data, so that a broken config is reported as one. */
export async function configFileAt(path: string): Promise<Config | undefined> {
  const file = /\.json$/i.test(path) ? await stat(path).catch(() => undefined) : undefined
  if (!file?.isFile() || file.size > LARGEST_CONFIG_BYTES) return undefined
  // Without its zeros and its byte-order mark, UTF-16 shows the same brackets.
  const text = (await readFile(path)).toString('latin1').replaceAll('\0', '')
  const isData = /^[\s\xbb-\xff]*(\[|\{.*\}[ \t]*[\r\n]\s*\{)/.test(text.slice(0, 1 << 20)) || COCO_LIST.test(text)
  return isData ? undefined : readConfigFile(path)
}
