import { BatchscopeError } from '../../../errors/errors.js'

/** A service's base URL, with no last slash. The error does not quote it, since it may hold a password. */
export function endpointFrom(setting: string, value: string): string {
  const url = URL.parse(value.trim())
  if (url && /^https?:$/.test(url.protocol)) return url.origin + url.pathname.replace(/\/+$/, '')
  throw new BatchscopeError(
    'USAGE',
    `${setting} is not a URL.\nStart it with https:// or http://, as in http://localhost:9000.`,
  )
}
