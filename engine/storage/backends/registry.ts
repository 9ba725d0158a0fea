import { unsupportedError } from '../data-errors.js'
import { schemeOf } from '../location.js'
import type { Backend } from './backend.js'
import { local } from './local.js'
import { remote } from './remote.js'
import { THROUGH_ZIP, throughZips, zipHolding } from './zip.js'

/** By the scheme of a URL. A path's is `file`. */
export const BACKENDS = new Map<string, Backend>(
  Object.entries({ file: local, s3: remote, hf: remote, http: remote, https: remote }),
)

function outerBackendOf(location: string): Backend {
  const scheme = schemeOf(location)
  const backend = BACKENDS.get(scheme)
  if (backend) return backend
  const fix =
    scheme === 'ssh'
      ? 'Only the app and "batchscope inspect" take such an address. Run this on that machine, with the path that it has there.'
      : 'Use s3://, https:// or hf://datasets/, or else download or mount the data.'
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
