import { readdirSync } from 'node:fs'
import path from 'node:path'
import { BatchscopeError } from '../../errors/errors.js'
import { nearest } from '../../errors/wording.js'
import { unsupportedError } from '../data-errors.js'
import type { IndexContext } from '../../formats/format.js'
import { statLocal } from '../local.js'
import { expandBraces, Glob, hasWildcard } from './patterns.js'
import { walk, type Walked, type WalkOptions } from './walk.js'

export interface Listing extends Walked, Pick<IndexContext, 'root' | 'origin'> {}

function siblingsOf(location: string): string[] {
  try {
    return readdirSync(path.dirname(location))
  } catch {
    return []
  }
}

function notFound(location: string, pattern?: string): BatchscopeError {
  const similar = pattern ? undefined : nearest(path.basename(location), siblingsOf(location))
  let fix = similar
    ? `Did you mean ${path.join(path.dirname(location), similar)}?`
    : 'Check the path, and that its drive is mounted.'
  if (pattern) fix = `The pattern ${pattern} names it: narrow the pattern, or fetch the file.`
  if (/[\\/](https?|s3|gs|hf):[\\/]/.test(location)) fix = 'Only local data can be opened: download or mount it first.'
  return new BatchscopeError('PATH_NOT_FOUND', `Cannot find ${location}.\n${fix}`, { path: location })
}

/** The longest part of the path that is a folder as written, and the pattern that follows it. */
function splitAtRoot(location: string): { root: string; pattern: string } {
  let root = path.dirname(location)
  while (root !== path.dirname(root) && !statLocal(root)?.isDirectory()) root = path.dirname(root)
  return { root, pattern: path.relative(root, location).split(path.sep).join('/') }
}

function listPattern(location: string, onFiles: WalkOptions['onFiles']): Listing {
  const { root, pattern } = splitAtRoot(location)
  const alternatives = expandBraces(pattern)
  const keys = new Set<string>()
  const warnings = new Set<string>()
  for (const alternative of alternatives) {
    const stats = statLocal(path.join(root, alternative))
    if (stats?.isFile()) {
      keys.add(path.posix.normalize(alternative))
      continue
    }
    if (!stats && !hasWildcard(alternative)) {
      throw notFound(path.join(root, alternative), alternative === pattern ? undefined : pattern)
    }
    // As in a shell, a folder that matches brings all that it holds.
    const glob = new Glob(`${alternative}/**`)
    const walked = walk(root, { enters: (folder) => glob.reachesInto(folder), onFiles })
    for (const key of walked.keys) if (glob.matches(key)) keys.add(key)
    for (const warning of walked.warnings) warnings.add(warning)
  }
  if (keys.size === 0) {
    throw new BatchscopeError('PATH_NOT_FOUND', `No file matches ${location}.\nCheck the pattern.`, { path: location })
  }
  return { root, origin: 'pattern', keys: [...keys], folders: [], warnings: [...warnings] }
}

/** The files that an absolute file, folder, glob or brace pattern names. A path that exists is never a pattern. */
export function listFiles(location: string, onFiles?: WalkOptions['onFiles']): Listing {
  const stats = statLocal(location)
  if (!stats) return listPattern(location, onFiles)
  if (stats.isDirectory()) return { root: location, origin: 'folder', ...walk(location, { onFiles }) }
  if (!stats.isFile())
    throw unsupportedError(location, 'it is a pipe or a device', 'Save the data to a file, and open that.')
  return { root: path.dirname(location), origin: 'file', keys: [path.basename(location)], folders: [], warnings: [] }
}
