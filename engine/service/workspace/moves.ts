import { existsSync } from 'node:fs'
import path from 'node:path'
import { mapConfigPaths } from '../../config/paths.js'
import type { Config } from '../../config/schema.js'
import type { Source } from '../../formats/source.js'
import { isWithin, realLocation } from '../../runtime/paths.js'
import { followExclusions } from '../../sampling/exclusions.js'
import { digestOf, type Edits } from './preferences.js'

/** The same wherever the dataset lies. */
export function identityOf({ splits }: Source): string {
  return digestOf(JSON.stringify(Object.values(splits).map(({ digest, fingerprint }) => digest ?? fingerprint)))
}

/** The rows of a dataset that is one file have its name in their keys. */
function withKeysRenamed(config: Config, from: string, to: string): Config {
  const renamed = (key: string): string => (key.startsWith(`${from}#`) ? to + key.slice(from.length) : key)
  const { exclude, excludeDigests } = config.dataset
  const digests = excludeDigests && Object.entries(excludeDigests).map(([key, pin]) => [renamed(key), pin] as const)
  const pins = digests && { excludeDigests: Object.fromEntries(digests) }
  return { ...config, dataset: { ...config.dataset, exclude: exclude.map(renamed), ...pins } }
}

/** A saved config, for its dataset or config file as that is now reached. Files that went along with it are followed. */
export function relocated({ config, path: from }: Edits, to: string): Config {
  if (from === to) return config
  const [oldFolder, newFolder] = [path.dirname(from), path.dirname(to)]
  const follow = (location: string): string => {
    if (isWithin(from, location)) return path.join(to, path.relative(from, location))
    const wentAlong = isWithin(oldFolder, location) && !existsSync(location)
    return wentAlong ? path.join(newFolder, path.relative(oldFolder, location)) : location
  }
  return withKeysRenamed(mapConfigPaths(config, follow), path.basename(from), path.basename(to))
}

export interface Opened {
  path: string
  /** The digest of a config file, or '' for a dataset. */
  origin: string
  /** Absent when it did not open, as it may not without the options that it had. */
  source?: Source
  /** Otherwise it has edits of its own, and only a sure sign that it has come back counts. */
  isNew: boolean
}

/** Batchscope 0.1 stored no identity, so a dataset is known by having every sample that was excluded. */
async function holdsExclusions(edits: Edits, { path: location, source }: Opened): Promise<boolean> {
  if (edits.identities || !source || edits.config.dataset.exclude.length === 0) return false
  const traced = await followExclusions(relocated(edits, location).dataset, source).catch(() => undefined)
  return traced?.warnings.length === 0
}

/** Of `known`, newest first, the edits that were made to the same thing in another place. */
export async function editsElsewhere(known: Edits[], opened: Opened): Promise<Edits | undefined> {
  const real = await realLocation(opened.path)
  const identity = opened.source && identityOf(opened.source)
  const copies: Edits[] = []
  for (const edits of known) {
    const sameText = edits.origin === opened.origin
    // Batchscope 0.1 digested config files in another way.
    const sameKind = sameText || (!edits.view && edits.origin !== '' && opened.origin !== '')
    if (edits.edited === false || !sameKind) continue
    const sameData = edits.identities?.some((other) => other === identity)
    const sameName = path.basename(edits.path) === path.basename(opened.path)
    const isGone = !existsSync(edits.path)
    if (isGone && sameData) return edits
    if (!opened.isNew) continue
    if (isGone && (sameName || (await holdsExclusions(edits, opened)))) return edits
    if (!isGone && (await realLocation(edits.path)) === real) return edits
    if (sameData) copies.push(edits)
  }
  return copies.at(0)
}
