import { opendirSync, readlinkSync } from 'node:fs'
import path from 'node:path'
import { toBatchscopeError } from '../../errors/errors.js'
import { lostDriveError } from '../data-errors.js'

const MISSING = ['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG']

/** Undefined when nothing is at `location`. Any other failure is thrown with its code. */
export function unlessMissing<T>(location: string, call: () => T): T | undefined {
  try {
    return call()
  } catch (error) {
    const failure = error as NodeJS.ErrnoException
    if (MISSING.includes(failure.code ?? '')) return undefined
    // A call on a descriptor names no file.
    if (failure.syscall && !failure.path) {
      Object.assign(failure, { path: location, message: `Cannot read ${location}: ${failure.message}` })
    }
    throw toBatchscopeError(failure)
  }
}

/** Undefined when there is no such folder. */
function isEmpty(folder: string): boolean | undefined {
  return unlessMissing(folder, () => {
    const entries = opendirSync(folder)
    try {
      return entries.readSync() === null
    } finally {
      entries.closeSync()
    }
  })
}

/** A drive that is unmounted takes its folders with it, or leaves an empty one where it was. */
function isLost(folder: string): boolean {
  return isEmpty(folder) !== false
}

function linkTarget(location: string): string | undefined {
  try {
    return path.resolve(path.dirname(location), readlinkSync(location))
  } catch {
    return undefined
  }
}

/** Whether `location` is a link into a folder that is gone or empty. */
export function leadsToLostFolder(location: string): boolean {
  const target = linkTarget(location)
  return target !== undefined && isLost(path.dirname(target))
}

export function checkMounted(location: string, root: string): void {
  if (isLost(root)) throw lostDriveError(location, root)
  if (leadsToLostFolder(location)) throw lostDriveError(location, path.dirname(linkTarget(location)!))
  // A folder inside the dataset may be another drive's mount point, or a link to one.
  const own = path.dirname(location)
  for (let folder = own; folder.length > root.length; folder = path.dirname(folder)) {
    // Deleting the only file of a folder empties it too.
    const lost = linkTarget(folder) ? isLost(folder) : folder !== own && isEmpty(folder)
    if (lost) throw lostDriveError(location, folder)
  }
}
