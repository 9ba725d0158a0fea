import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

/** The folder that holds this install's package.json. */
export const packageRoot = path.resolve(fileURLToPath(import.meta.url), '../../../..')

export function packageVersion(): string {
  return (JSON.parse(readFileSync(path.join(packageRoot, 'package.json'), 'utf8')) as { version: string }).version
}

/** Where indexes, unpacked shards and the demo dataset are kept. Everything in it can be rebuilt. */
export function cacheFolder(): string {
  const { BATCHSCOPE_CACHE, LOCALAPPDATA, XDG_CACHE_HOME } = process.env
  if (BATCHSCOPE_CACHE) return path.resolve(BATCHSCOPE_CACHE)
  if (process.platform === 'darwin') return path.join(homedir(), 'Library/Caches/batchscope')
  if (process.platform === 'win32' && LOCALAPPDATA) return path.join(LOCALAPPDATA, 'batchscope/cache')
  return path.join(XDG_CACHE_HOME || path.join(homedir(), '.cache'), 'batchscope')
}
