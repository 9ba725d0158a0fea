import { unsupportedError } from '../data-errors.js'
import { schemeOf } from '../location.js'
import type { Backend } from './backend.js'
import { local } from './local.js'
import { THROUGH_ZIP, throughZips, zipHolding } from './zip.js'

/** By the scheme of a URL. A path's is `file`. */
export const BACKENDS = new Map<string, Backend>([['file', local]])

function outerBackendOf(location: string): Backend {
  const scheme = schemeOf(location)
  const backend = BACKENDS.get(scheme)
  if (backend) return backend
  const fix = 'Only local data can be opened: download or mount it first.'
  throw unsupportedError(location, `${scheme}:// addresses are not supported`, fix)
}

export function backendOf(location: string): Backend {
  const outer = outerBackendOf(location)
  return THROUGH_ZIP.test(location) ? throughZips(outer) : outer
}

/** The zip file that is or holds a location, if one does. */
export async function zipAt(location: string): Promise<string | undefined> {
  return (await zipHolding(outerBackendOf(location), location))?.[0]
}
