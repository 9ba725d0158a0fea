import { isDeepStrictEqual } from 'node:util'
import type { Config, Settings } from '../config/schema.js'
import { settingsFor, withSettings } from '../config/split-settings.js'
import { openSource, selectSplit } from '../formats/open.js'
import type { Source } from '../formats/source.js'
import { openBatchLoader } from '../loader/open.js'
import type { HostOptions, BatchLoader } from '../loader/types.js'
import type { WorkOptions } from '../runtime/task.js'

/** The pipeline to measure. Its dataset is indexed once, however many loaders are opened on it. */
export interface Target {
  config: Config
  source: Source
  split: string
  /** Opens a loader on this source and split, with a variant of the config. */
  open: (config: Config, options: HostOptions) => Promise<BatchLoader>
}

export function targetOn(config: Config, source: Source, wanted?: string): Target {
  const { split } = selectSplit(source, wanted ?? config.dataset.split)
  return { config, source, split, open: (variant, host) => openBatchLoader(variant, { ...host, source, split }) }
}

export async function openTarget(config: Config, wanted?: string, options?: WorkOptions): Promise<Target> {
  return targetOn(config, await openSource(config.dataset, options), wanted)
}

export function settingsOf({ config, split, source }: Target): Settings {
  return settingsFor(config, split, source)
}

/** The target's config with `changes` in force. Those of a side split become its override, to leave training alone. */
export function configWith(target: Target, changes: Partial<Settings>): Config {
  const { config, source, split } = target
  if (split === selectSplit(source, config.dataset.split).split) return withSettings(config, split, source, changes)
  const before = settingsOf(target)
  const changed = Object.entries(changes).filter(([key, to]) => !isDeepStrictEqual(to, before[key as keyof Settings]))
  if (changed.length === 0) return config
  const override = { ...config.splits[split], ...Object.fromEntries(changed) }
  return { ...config, splits: { ...config.splits, [split]: override } }
}
