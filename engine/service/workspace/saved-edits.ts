import { stat } from 'node:fs/promises'
import path from 'node:path'
import { parseConfig } from '../../config/parse.js'
import { realLocation } from '../../runtime/paths.js'
import { isUrl } from '../../storage/location.js'
import type { ConfigFile } from './config-file.js'
import { relocated } from './moves.js'
import type { Edits, EditsStore, Preferences } from './preferences.js'

/** Every way to one place shares its edits, but for those that Batchscope 0.1 saved under a link's own path. */
export async function editsStoreOf(preferences: Preferences, location: string, isConfig: boolean): Promise<EditsStore> {
  const own = preferences.editsOf(location)
  if (isUrl(location)) return own
  // A config's paths start from the folder that it is opened in, so a link to the file alone is another config.
  const real = isConfig
    ? path.join(await realLocation(path.dirname(location)), path.basename(location))
    : await realLocation(location)
  return real === location || (await own.read()) ? own : preferences.editsOf(real)
}

/** Batchscope 0.1 kept the split on view in `dataset.split`. */
export function withViewApart(edits: Edits, file: ConfigFile | undefined): Edits {
  if (edits.view) return edits
  const { config } = edits
  const dataset = { ...config.dataset, split: file?.config.dataset.split }
  return { ...edits, config: parseConfig({ ...config, dataset }), view: { split: config.dataset.split } }
}

/** The edits that were saved for `location`. Their `origin` is the file's digest unless the file has changed since. */
export async function savedEdits(
  store: EditsStore,
  location: string,
  file: ConfigFile | undefined,
): Promise<Edits | undefined> {
  const stored = await store.read()
  if (!stored || (!file && stored.origin !== '')) return undefined
  // Batchscope 0.1 digested a file with that version's defaults filled in, so only the times can tell if it changed.
  const stillFits = file && !stored.view && (await stat(location)).mtimeMs <= (await store.savedAt())
  const edits = withViewApart(stored, file)
  return { ...edits, config: relocated(edits, location), origin: stillFits ? file.digest : edits.origin }
}
