import { readFile, stat } from 'node:fs/promises'
import type { Config } from './schema.js'

const LARGEST_CONFIG_BYTES = 64 << 20
const RECORDS = /^[\s\xbb-\xff]*(\[|\{.*\}[ \t]*[\r\n]\s*\{)/
const COCO_LIST = /"(images|annotations)"\s*:\s*\[\s*\{/

/** A `.json` file is a config unless it is plainly data, so that a broken config is reported as one. */
export async function configFileAt(path: string): Promise<Config | undefined> {
  const file = /\.json$/i.test(path) ? await stat(path).catch(() => undefined) : undefined
  if (!file?.isFile() || file.size > LARGEST_CONFIG_BYTES) return undefined
  const bytes = await readFile(path)
  // Without its zeros and its byte-order mark, UTF-16 shows the same brackets.
  const textUpTo = (end: number): string => bytes.toString('latin1', 0, end).replaceAll('\0', '')
  if (RECORDS.test(textUpTo(1 << 21)) || COCO_LIST.test(textUpTo(bytes.length))) return undefined
  // Validating takes zod, which is slow to load.
  return (await import('./file.js')).readConfigFile(path)
}
