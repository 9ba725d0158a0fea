import { isDeepStrictEqual } from 'node:util'
import { settingsFor } from '../config/parse.js'
import type { Config, Settings } from '../config/schema.js'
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

export async function openTarget(config: Config, wanted?: string, options?: WorkOptions): Promise<Target> {
  const source = await openSource(config.dataset, options)
  const { split } = selectSplit(source, wanted ?? config.dataset.split)
  return { config, source, split, open: (variant, host) => openBatchLoader(variant, { ...host, source, split }) }
}

/** Tuning a side split must leave the config's main one alone, so its changes move into that split's override. */
export function confineToSplit({ config, source, split }: Target, tuned: Config): Config {
  if (split === selectSplit(source, config.dataset.split).split) return tuned
  const before = settingsFor(config, split)
  const changes = Object.entries(settingsFor(tuned, split)).filter(
    ([key, value]) => !isDeepStrictEqual(value, before[key as keyof Settings]),
  )
  return {
    ...config,
    splits: { ...config.splits, [split]: { ...config.splits[split], ...Object.fromEntries(changes) } },
  }
}
