import { appendFileSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { cacheFolder } from '../../runtime/locations.js'
import { OWNED_NAME, ownerRuns, THIS_PROCESS } from './owner.js'

/* A process lists the unpacked copies that it has opened in one file, and they stay for as long as it runs. */

export function leasesFolder(): string {
  return path.join(cacheFolder(), 'leases')
}

export function lease(copy: string): void {
  try {
    mkdirSync(leasesFolder(), { recursive: true, mode: 0o700 })
    appendFileSync(path.join(leasesFolder(), THIS_PROCESS), `${path.basename(copy)}\n`)
  } catch {
    // Where the cache is read-only, nothing is removed either.
  }
}

/** The names of the copies that may be in use. Throws when that cannot be told. */
export function leasedCopies(): Set<string> {
  mkdirSync(leasesFolder(), { recursive: true, mode: 0o700 })
  const held = readdirSync(leasesFolder()).filter((name) => OWNED_NAME.test(name) && ownerRuns(name) !== false)
  return new Set(held.flatMap((name) => readFileSync(path.join(leasesFolder(), name), 'latin1').split('\n')))
}
