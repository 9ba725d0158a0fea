import path from 'node:path'
import { BatchscopeError } from '../../errors/errors.js'
import { nearest } from '../../errors/wording.js'
import type { Flaw } from '../backends/backend.js'
import { backendOf } from '../backends/registry.js'
import { unsupportedError } from '../data-errors.js'
import { BACKSLASH_ADVICE, ESCAPED, isUrl, joinLocation, parentOf } from '../location.js'
import { checkMounted } from '../storage.js'
import { walk, type Walked, type WalkOptions } from './walk.js'

export interface Listing extends Walked {
  /** The location of the folder that keys are relative to. */
  root: string
  /** What the user's path named. Only a folder leaves it to us which files belong together. */
  origin: 'file' | 'folder' | 'pattern'
}

async function similarLocation(location: string): Promise<string | undefined> {
  const folder = parentOf(location)
  const siblings = (await backendOf(folder).list(folder)) ?? []
  const names = siblings.filter(({ flaw }) => !flaw).map(({ name }) => name)
  const similar = nearest(path.basename(location), names)
  return similar && joinLocation(folder, similar)
}

/** The location as storage spells it. macOS may write an accent as two characters, where a keyboard gives one. */
async function spelledAsStored(location: string): Promise<string> {
  if (!/[^\0-~]/.test(location) || parentOf(location) === location) return location
  if (await backendOf(location).stat(location)) return location
  const [folder, name] = [await spelledAsStored(parentOf(location)), path.basename(location)]
  const siblings = (await backendOf(folder).list(folder)) ?? []
  return joinLocation(folder, siblings.find((entry) => entry.name.normalize() === name.normalize())?.name ?? name)
}

function windowsAdvice(location: string): string | undefined {
  if (ESCAPED.test(location)) return BACKSLASH_ADVICE
  const isForeign = path.sep === '/' && /\\|\/[A-Z]:\//.test(location)
  return isForeign
    ? 'It looks like a Windows path. Give the path on this machine, with / in place of backslashes.'
    : undefined
}

async function notFound(location: string, pattern?: string): Promise<BatchscopeError> {
  if (isUrl(location)) checkMounted(location, location)
  const similar = pattern ? undefined : await similarLocation(location).catch(() => undefined)
  let fix = isUrl(location) ? 'Check the address.' : 'Check the path, and that its drive is mounted.'
  if (similar) fix = `Did you mean ${similar}?`
  if (pattern) fix = `The pattern ${pattern} names it: narrow the pattern, or fetch the file.`
  return new BatchscopeError('PATH_NOT_FOUND', `Cannot find ${location}.\n${windowsAdvice(location) ?? fix}`, {
    path: location,
  })
}

/** The longest part of the location that is a folder as written, and the pattern that follows it. */
async function splitAtRoot(location: string): Promise<{ root: string; pattern: string }> {
  let root = parentOf(location)
  while (root !== parentOf(root) && (await backendOf(root).stat(root))?.kind !== 'folder') root = parentOf(root)
  return { root, pattern: location.slice(root.length).replaceAll(path.sep, '/').replace(/^\//, '') }
}

async function listPattern(location: string, onFiles: WalkOptions['onFiles']): Promise<Listing> {
  const { compileGlob, expandBraces, hasWildcard } = await import('./patterns.js')
  const { root, pattern } = await splitAtRoot(location)
  const keys = new Set<string>()
  const flawed = new Map<string, Flaw>()
  const warnings = new Set<string>()
  const alternatives = expandBraces(pattern)
  backendOf(root).foresee?.(
    'stat',
    alternatives.map((alternative) => joinLocation(root, alternative)),
  )
  for (const alternative of alternatives) {
    const named = await spelledAsStored(joinLocation(root, alternative))
    const stat = await backendOf(root).stat(named)
    if (stat?.kind === 'file') {
      keys.add(path.relative(root, named).replaceAll(path.sep, '/'))
      continue
    }
    if (!stat && !hasWildcard(alternative)) throw await notFound(named, alternative === pattern ? undefined : pattern)
    const { matches, reachesInto } = compileGlob(alternative || '**')
    const walked = await walk(root, { enters: reachesInto, onFiles })
    for (const key of walked.keys) if (matches(key)) keys.add(key)
    for (const [key, flaw] of walked.flawed) if (matches(key) || reachesInto(key)) flawed.set(key, flaw)
    for (const warning of walked.warnings) warnings.add(warning)
  }
  if (keys.size + flawed.size === 0) {
    const fix = windowsAdvice(location) ?? 'Check the pattern.'
    throw new BatchscopeError('PATH_NOT_FOUND', `No file matches ${location}.\n${fix}`, { path: location })
  }
  return { root, origin: 'pattern', keys: [...keys], folders: [], flawed, warnings: [...warnings] }
}

/** The files that a location names, as a file, folder, glob or brace pattern. One that exists is never a pattern. */
export async function listFiles(given: string, onFiles?: WalkOptions['onFiles']): Promise<Listing> {
  const location = await spelledAsStored(given)
  const stat = await backendOf(location).stat(location)
  if (!stat) return listPattern(location, onFiles)
  if (stat.kind === 'folder') return { root: location, origin: 'folder', ...(await walk(location, { onFiles })) }
  if (stat.kind === 'other') {
    throw unsupportedError(location, 'it is a pipe or a device', 'Save the data to a file, and open that.')
  }
  const keys = [path.basename(location)]
  return { root: parentOf(location), origin: 'file', keys, folders: [], flawed: new Map(), warnings: [] }
}
