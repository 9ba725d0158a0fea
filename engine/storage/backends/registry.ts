import { unsupportedError } from '../data-errors.js'
import { schemeOf } from '../location.js'
import type { Backend } from './backend.js'
import { local } from './local.js'

/** By the scheme of a URL. A path's is `file`. */
export const BACKENDS = new Map<string, Backend>([['file', local]])

export function backendOf(location: string): Backend {
  const scheme = schemeOf(location)
  const backend = BACKENDS.get(scheme)
  if (backend) return backend
  const fix = 'Only local data can be opened: download or mount it first.'
  throw unsupportedError(location, `${scheme}:// addresses are not supported`, fix)
}
