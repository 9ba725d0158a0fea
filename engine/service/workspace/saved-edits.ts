import { parseConfig } from '../../config/parse.js'
import type { Config } from '../../config/schema.js'
import { digestOf, type Edits } from './preferences.js'

export function originOf(fileConfig: Config | undefined): string {
  return fileConfig ? digestOf(JSON.stringify(fileConfig)) : ''
}

/** Edits made to an earlier text of a config file give way to the file. */
export function resumeEdits(
  edits: Edits | null,
  fileConfig: Config | undefined,
): { config: Config; viewedSplit?: string } | undefined {
  if (edits?.origin !== originOf(fileConfig)) return undefined
  const { config, view } = edits
  if (view) return { config, viewedSplit: view.split }
  const dataset = { ...config.dataset, split: fileConfig?.dataset.split }
  return { config: parseConfig({ ...config, dataset }), viewedSplit: config.dataset.split }
}
