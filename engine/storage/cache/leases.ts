import { randomUUID } from 'node:crypto'
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimes } from 'node:fs'
import path from 'node:path'
import { cacheFolder } from '../../runtime/locations.js'
import { OWNED_NAME, ownerRuns, THIS_PROCESS } from './owner.js'

/* A process lists the unpacked copies that it has opened in one file, and they stay for as long as it runs. */

const RENEWAL_MS = 60_000
/** A container that has ended looks like another machine, and would otherwise keep its room. */
export const UNRENEWED_LASTS_MS = 10 * RENEWAL_MS

export function leasesFolder(): string {
  return path.join(cacheFolder(), 'leases')
}

export function lease(location: string, holder = THIS_PROCESS): void {
  try {
    mkdirSync(leasesFolder(), { recursive: true, mode: 0o700 })
    appendFileSync(path.join(leasesFolder(), holder), `${path.basename(location)}\n`)
  } catch {
    // Where the cache is read-only, nothing is removed either.
  }
}

/** For what should stay no longer than one loader is open. Its file's time shows other machines that it still is. */
export function leaseUntilReleased(location: string): () => void {
  const holder = `${THIS_PROCESS}-${randomUUID()}`
  const file = path.join(leasesFolder(), holder)
  lease(location, holder)
  const renewal = setInterval(() => utimes(file, new Date(), new Date(), () => undefined), RENEWAL_MS).unref()
  return () => {
    clearInterval(renewal)
    try {
      rmSync(file, { force: true })
    } catch {
      // It ends with the process.
    }
  }
}

/** The names of the copies and collections that may be in use. Throws when that cannot be told. */
export function leasedNames(foreignLastsMs = Infinity): Set<string> {
  mkdirSync(leasesFolder(), { recursive: true, mode: 0o700 })
  const isRecent = (name: string): boolean =>
    Date.now() - statSync(path.join(leasesFolder(), name)).mtimeMs < foreignLastsMs
  const held = readdirSync(leasesFolder()).filter(
    (name) => OWNED_NAME.test(name) && (ownerRuns(name) ?? isRecent(name)),
  )
  return new Set(held.flatMap((name) => readFileSync(path.join(leasesFolder(), name), 'latin1').split('\n')))
}
