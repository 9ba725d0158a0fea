import { readFile, stat } from 'node:fs/promises'
import { parseConfig } from '../../config/parse.js'
import type { Config } from '../../config/schema.js'
import { decodeText } from '../../storage/text.js'
import { digestOf, type Preferences } from './preferences.js'

/** A config file, as it was read. */
export interface Origin {
  config: Config
  /** Of its JSON alone, so that a change in Batchscope's defaults is not taken for a change in the file. */
  digest: string
}

export async function originOf(file: string, config: Config): Promise<Origin> {
  return { config, digest: digestOf(JSON.stringify(JSON.parse(await decodeText(await readFile(file))))) }
}

/** The edits that were saved for `path`. Those made to an earlier text of a config file give way to the file. */
export async function savedEdits(
  preferences: Preferences,
  path: string,
  origin: Origin | undefined,
): Promise<{ config: Config; viewedSplit?: string } | undefined> {
  const store = preferences.editsOf(path)
  const edits = await store.read()
  if (!edits) return undefined
  const { config, view } = edits
  if (view) return edits.origin === (origin?.digest ?? '') ? { config, viewedSplit: view.split } : undefined

  // Batchscope 0.1 digested a file with that version's defaults filled in, so only the times can tell if it changed.
  if (origin && (await stat(path)).mtimeMs > (await stat(store.file)).mtimeMs) return undefined
  if (!origin && edits.origin !== '') return undefined
  // It also kept the split on view in `dataset.split`.
  const dataset = { ...config.dataset, split: origin?.config.dataset.split }
  return { config: parseConfig({ ...config, dataset }), viewedSplit: config.dataset.split }
}
