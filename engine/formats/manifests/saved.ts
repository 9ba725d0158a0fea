import path from 'node:path'
import { unsupportedError } from '../../storage/data-errors.js'
import type { Listing } from '../../storage/listing/list.js'
import { joinLocation } from '../../storage/location.js'
import { lackingError, readJsonManifest, type Manifest } from './manifest.js'

/* What `save_to_disk` writes: a `state.json` for each dataset, and a `dataset_dict.json` above those of the splits. */

const STATE = /(^|\/)state\.json$/

function beside(manifest: string, name: string): string {
  return path.posix.join(manifest, '..', name)
}

/** Undefined for another program's file of that name. */
async function filesOfState({ root, keys }: Listing, state: string): Promise<string[] | undefined> {
  const { _data_files: files, _indices_data_files: indices } = await readJsonManifest(root, state)
  if (!Array.isArray(files)) return undefined
  if (Array.isArray(indices) && indices.length > 0) {
    const fix = 'Load it with the version of datasets that wrote it, call flatten_indices(), and save it again.'
    throw unsupportedError(joinLocation(root, state), 'it selects its rows through a file of indices', fix)
  }
  const named = files.map((file) => beside(state, String((Object(file) as { filename?: string }).filename)))
  const listed = new Set(keys)
  const lacking = named.filter((key) => !listed.has(key))
  if (lacking.length > 0) throw lackingError(root, state, lacking)
  return named
}

/** Beside each `state.json`, only the Arrow files that it names, in its order. An earlier save leaves others. */
export async function followStates(listing: Listing): Promise<string[]> {
  let { keys } = listing
  for (const state of listing.keys.filter((key) => STATE.test(key))) {
    const isOwn = (key: string): boolean => key.endsWith('.arrow') && beside(key, 'state.json') === state
    const isSaved = keys.some(isOwn) || keys.includes(beside(state, 'dataset_info.json'))
    const named = isSaved ? await filesOfState(listing, state) : undefined
    if (named) keys = keys.flatMap((key) => (key === state ? named : isOwn(key) ? [] : key))
  }
  return keys
}

export async function followDatasetDict(listing: Listing, key: string): Promise<Manifest | undefined> {
  const { splits: names } = await readJsonManifest(listing.root, key)
  if (!Array.isArray(names)) return undefined
  const splits: Manifest['splits'] = []
  for (const name of names.map(String)) {
    const state = beside(key, `${name}/state.json`)
    const keys = listing.keys.includes(state) && (await filesOfState(listing, state))
    if (!keys) throw lackingError(listing.root, key, [state])
    // An empty split is saved with no file.
    if (keys.length > 0) splits.push([name, [{ folder: beside(key, name), keys, origin: 'file' }]])
  }
  return { folder: '', splits }
}
